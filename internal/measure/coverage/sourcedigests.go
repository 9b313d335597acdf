package coverage

import (
	"os"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/sys/disk"
)

// digestSources digests each of paths that names a readable file, by path. GCC, and DWARF
// before version 5, record no checksum, and the line numbers under test cannot also be the
// evidence of whether a file was edited.
func digestSources(job measure.Job, paths []string) map[string]string {
	digests := map[string]string{}
	for _, path := range paths {
		source := disk.Resolve(job.Unit.WorkDir(), path)
		switch {
		case job.Unit.Language() == corpus.IR:
			// The line numbers are those written in the IR.
			source = job.Unit.Path()
		case job.Unit.BuildDir != "" && !isSourceFile(source):
			source = disk.Resolve(job.Unit.Dir, path)
		}
		if path == "" || !isSourceFile(source) {
			continue
		}
		if digest, err := job.Exec.Digester.File(source); err == nil {
			digests[path] = digest
		}
	}
	return digests
}

// isSourceFile is false for devices, pipes and the files of /proc, whose size is 0.
func isSourceFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// compareSourceText reports whether basePath and headPath had different text. If known is
// false, the two sides have no common kind of digest for them.
func compareSourceText(base, head *Detail, basePath, headPath string) (differs, known bool) {
	if base.Checksums[basePath] != "" && head.Checksums[headPath] != "" {
		return base.Checksums[basePath] != head.Checksums[headPath], true
	}
	if base.SourceDigests[basePath] != "" && head.SourceDigests[headPath] != "" {
		return base.SourceDigests[basePath] != head.SourceDigests[headPath], true
	}
	return false, false
}
