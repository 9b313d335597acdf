package lit

import (
	"regexp"
	"runtime"
	"strings"
)

const targetSuffix = "-registered-target"

// backEndByArchitecture has the back ends that have no architecture of their own name in
// "llc --version". The others are listed under their own names, such as x86 beside x86-64.
var backEndByArchitecture = map[string]string{
	"amdgcn": "amdgpu", "dxil": "directx", "loongarch64": "loongarch",
	"ppc32": "powerpc", "riscv64": "riscv", "wasm32": "webassembly",
}

var (
	registeredArchitecture = regexp.MustCompile(`(?m)^ +([\w-]+) +- `)
	bigEndianTriple        = regexp.MustCompile(`^(aarch64_be|arc|armeb|bpfeb|lanai|m68k|mips|mips64|powerpc|powerpc64|sparc|sparcv9|sparc64|s390x|s390|tce|thumbeb)-`)
)

// ListFeatures returns lit's features for a build, from the output of "llc --version" and the
// default target triple.
func ListFeatures(llcVersion, triple string) []string {
	// "asserts" is always available, since Parse removes the options that print debugging output.
	features := []string{
		"asserts", "shell", "zlib", "zstd", "object-emission", "default_triple", "native", "thread_support", "llvm-64-bits",
		"target=" + triple, "system-" + runtime.GOOS,
	}
	if bigEndianTriple.MatchString(triple) {
		features = append(features, "target-byteorder-big-endian", "host-byteorder-big-endian")
	} else {
		features = append(features, "target-byteorder-little-endian", "host-byteorder-little-endian")
	}
	architecture, _, _ := strings.Cut(triple, "-")
	features = append(features, "target-"+architecture)
	if architecture == "x86_64" && strings.Contains(triple, "linux") {
		features = append(features, "x86_64-linux")
	}
	for _, match := range registeredArchitecture.FindAllStringSubmatch(llcVersion, -1) {
		backEnd, isRenamed := backEndByArchitecture[match[1]]
		if !isRenamed {
			backEnd = match[1]
		}
		features = append(features, backEnd+targetSuffix)
	}
	return features
}
