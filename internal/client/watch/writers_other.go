//go:build !linux

package watch

import "os"

// isBeingWritten cannot tell here, so a file's age and content must.
func isBeingWritten(*os.File) bool { return false }
