package proc

// Image describes a running process.
type Image struct {
	// Files are its program and the shared libraries that it has loaded, in order of path.
	Files     []string
	Args, Env []string
}
