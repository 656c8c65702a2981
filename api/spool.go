package api

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"io"
	"os"

	"github.com/inquest-ci/inquest/internal/flake"
)

// spool reads a body to its end, and returns a copy. All but a small one is in a temporary
// file, under a key that dies with the request, as its secrets are not yet masked.
func spool(body io.Reader) (io.ReadCloser, error) {
	const small = 16 << 10
	head, err := io.ReadAll(io.LimitReader(body, small))
	if err != nil || len(head) < small {
		return io.NopCloser(bytes.NewReader(head)), err
	}

	key, start := make([]byte, 32), make([]byte, aes.BlockSize)
	rand.Read(key)
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp("", "inquest-upload-")
	if err != nil {
		return nil, flake.During("keep the upload in the temporary folder", err)
	}
	_ = os.Remove(file.Name()) // so that a crash leaves nothing; on Windows it takes Close
	kept := spooled{cipher.StreamReader{S: cipher.NewCTR(block, start), R: file}, file}
	if _, err = io.Copy(cipher.StreamWriter{S: cipher.NewCTR(block, start), W: file}, io.MultiReader(bytes.NewReader(head), body)); err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(err, kept.Close())
	}
	return kept, nil
}

type spooled struct {
	io.Reader
	file *os.File
}

func (s spooled) Close() error {
	defer os.Remove(s.file.Name())
	return s.file.Close()
}
