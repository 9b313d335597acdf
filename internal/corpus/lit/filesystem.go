package lit

import (
	"maps"
	"path"
	"strings"
)

// testInfo is what a script can observe of its test.
type testInfo struct {
	fileName string
	// listParts returns the names of the test's split-file parts.
	listParts func() []string
}

// fileSystem is the emulated state of the files that a script reads and writes.
type fileSystem struct {
	test             testInfo
	workingDirectory string
	files            map[string]Content
	directories      map[string]bool
}

func newFileSystem(test testInfo) *fileSystem {
	return &fileSystem{test: test, workingDirectory: temporaryPrefix + ".working", files: map[string]Content{}, directories: map[string]bool{}}
}

func isTemporaryPath(name string) bool { return strings.HasPrefix(name, temporaryPrefix) }

func isSourcePath(name string) bool {
	return strings.HasPrefix(name, testDirectory) || strings.HasPrefix(name, testFile)
}

// resolve returns the canonical path of name.
func (fs *fileSystem) resolve(name string) string {
	if !strings.HasPrefix(name, placeholderPrefix) && !path.IsAbs(name) {
		name = fs.workingDirectory + "/" + name
	}
	// path.Clean would let ".." remove the placeholder.
	if root, rest, found := strings.Cut(name, "/"); found && root != "" {
		name = strings.TrimSuffix(root+"/"+path.Clean("./"+rest), "/.")
	}
	if name == testDirectory+"/"+fs.test.fileName {
		return testFile
	}
	return name
}

// exists reports whether the script has written the file name.
func (fs *fileSystem) exists(name string) bool { return fs.files[fs.resolve(name)] != nil }

func (fs *fileSystem) isDirectory(name string) bool {
	return fs.directories[fs.resolve(name)] || fs.resolve(name) == fs.workingDirectory
}

func (fs *fileSystem) read(name string) Content {
	name = fs.resolve(name)
	switch {
	case fs.files[name] != nil:
		return fs.files[name]
	case name == testFile:
		return WholeTest{}
	case name == "/dev/null":
		return Literal{}
	case isSourcePath(name):
		return File{name}
	}
	return unknown{GeneratedInput}
}

func (fs *fileSystem) write(name string, content Content) {
	if name != "/dev/null" {
		fs.files[fs.resolve(name)] = simplifyContent(content)
	}
}

func (fs *fileSystem) appendTo(name string, content Content) {
	if fs.exists(name) {
		content = Concatenation{fs.read(name), content}
	}
	fs.write(name, content)
}

// remove deletes a file, or a directory with its files.
func (fs *fileSystem) remove(name string) {
	name = fs.resolve(name)
	maps.DeleteFunc(fs.files, func(file string, _ Content) bool { return file == name || strings.HasPrefix(file, name+"/") })
}

// mayBeGenerated reports whether name extends a path that a program which is not emulated was
// given. Such programs derive the names of their outputs by adding suffixes.
func (fs *fileSystem) mayBeGenerated(name string) bool {
	for index, character := range name {
		if character != '.' && character != '/' {
			continue
		}
		if _, isUnknown := fs.files[name[:index]].(unknown); isUnknown {
			return true
		}
	}
	return false
}
