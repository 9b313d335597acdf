// Package examples holds the configurations and workflows that "digate init"
// starts from.
package examples

import "embed"

// Files are the examples, by name.
//
//go:embed *.yml
var Files embed.FS
