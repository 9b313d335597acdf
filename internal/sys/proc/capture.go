package proc

import (
	"errors"
	"io"
	"os"
)

// capture collects output in files. LLVM writes to standard error a word at a
// time, and through a pipe each word would wake this process.
type capture struct {
	stdout, stderr *os.File
}

func newCapture() (capture, error) {
	stdout, err := scratchFile()
	if err != nil {
		return capture{}, err
	}
	stderr, err := scratchFile()
	if err != nil {
		discard(stdout)
		return capture{}, err
	}
	return capture{stdout, stderr}, nil
}

func (c capture) close() {
	discard(c.stdout)
	discard(c.stderr)
}

func (c capture) size() int64 { return fileSize(c.stdout) + fileSize(c.stderr) }

// read returns both streams, or only their beginnings after a flood.
func (c capture) read(flooded bool) (Output, error) {
	contents := func(file *os.File) ([]byte, error) {
		size := fileSize(file)
		if flooded {
			size = min(size, 4096)
		}
		data := make([]byte, size)
		_, err := io.ReadFull(io.NewSectionReader(file, 0, size), data)
		return data, err
	}
	stdout, outErr := contents(c.stdout)
	stderr, errErr := contents(c.stderr)
	return Output{Stdout: stdout, Stderr: stderr}, errors.Join(outErr, errErr)
}

func fileSize(file *os.File) int64 {
	info, err := file.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}
