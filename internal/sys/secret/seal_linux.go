package secret

import "golang.org/x/sys/unix"

// Seal keeps this user's other processes, such as a build, from reading this
// one's environment and memory through /proc.
func Seal() error {
	if _, tokens := split(); len(tokens) == 0 {
		// Sealing also keeps debuggers and profilers out.
		return nil
	}
	return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
}
