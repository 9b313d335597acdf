//go:build !unix

package objfile

func evict([]byte) {}
