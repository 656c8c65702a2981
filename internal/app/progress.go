package app

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
)

// ProgressDir returns where in the data folder a long command keeps what it has done.
// Each job, told apart by what it reads and where it sends it, has a folder of its own.
func (c Config) ProgressDir(command string, job ...string) (string, error) {
	name := fmt.Sprintf("%s-%.8x", command, sha256.Sum256(fmt.Appendf(nil, "%q", job)))
	return filepath.Join(c.path("progress"), name), c.makeDataDir()
}
