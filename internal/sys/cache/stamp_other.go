//go:build !linux

package cache

import "io/fs"

func changeStamp(fs.FileInfo) (stamp string, reliable bool) { return "", false }
