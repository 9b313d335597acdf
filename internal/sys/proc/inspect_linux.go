package proc

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// InspectAtOpen creates a named pipe at path and runs c, whose arguments must contain path.
// When the command opens the pipe, it returns the image of each descendant process that has
// path in its arguments, parents first. The pipe then reads as empty. It returns no image if
// the command ends without opening the pipe.
func (r *Runner) InspectAtOpen(ctx context.Context, c Command, path string) ([]Image, error) {
	if err := unix.Mkfifo(path, 0o600); err != nil {
		return nil, fmt.Errorf("creating the pipe %s: %w", path, err)
	}
	done := make(chan error, 1)
	go func() {
		_, err := r.Run(ctx, c)
		done <- err
	}()
	const pollInterval = 2 * time.Millisecond
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			return nil, err
		case <-ticker.C:
		}
		// This fails until the pipe has a reader.
		if writer, err := unix.Open(path, unix.O_WRONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); err == nil {
			images := listImages(path)
			// A second reader must not wait for a writer.
			_, _ = os.Remove(path), unix.Close(writer)
			return images, <-done
		}
	}
}

// listImages reads the descendants of this process that have argument within their arguments.
func listImages(argument string) (images []Image) {
	for _, pid := range family(os.Getpid()) {
		read := func(name string) string {
			// A process that has ended reads as empty.
			text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
			return strings.TrimSuffix(string(text), "\x00")
		}
		if arguments := read("cmdline"); strings.Contains(arguments, argument) {
			images = append(images, Image{
				Files: listExecutableMappings(read("maps")),
				Args:  strings.Split(arguments, "\x00"),
				Env:   strings.Split(read("environ"), "\x00"),
			})
		}
	}
	return images
}

// listExecutableMappings returns the paths of the executable files in the text of /proc/PID/maps.
func listExecutableMappings(maps string) (paths []string) {
	for line := range strings.Lines(maps) {
		attributes, path, isFile := strings.Cut(strings.TrimSuffix(line, "\n"), " /")
		if isFile && strings.Contains(attributes, " r-x") {
			paths = append(paths, "/"+path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
