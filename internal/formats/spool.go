package formats

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"io"
	"os"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Spooled is a copy of a stream, which can be read in any order.
type Spooled struct {
	*io.SectionReader
	file *os.File // nil if it is in memory
}

// Spool reads a body to its end, and returns a copy. All but a small one is in a temporary
// file, under a key that dies with the copy, as its secrets are not yet masked.
func Spool(body io.Reader) (Spooled, error) {
	const small = 16 << 10
	head, err := io.ReadAll(io.LimitReader(body, small))
	if err != nil || len(head) < small {
		return Spooled{SectionReader: io.NewSectionReader(bytes.NewReader(head), 0, int64(len(head)))}, err
	}

	key := make([]byte, 32)
	rand.Read(key)
	block, err := aes.NewCipher(key)
	if err != nil {
		return Spooled{}, err
	}
	file, err := os.CreateTemp("", "inquest-upload-")
	if err != nil {
		return Spooled{}, flake.During("keep the upload in the temporary folder", err)
	}
	_ = os.Remove(file.Name()) // so that a crash leaves nothing; on Windows it takes Close
	sealed := sealedFile{file, block}
	size, err := io.Copy(cipher.StreamWriter{S: sealed.streamAt(0), W: file}, io.MultiReader(bytes.NewReader(head), body))
	kept := Spooled{io.NewSectionReader(sealed, 0, size), file}
	if err != nil {
		return Spooled{}, errors.Join(err, kept.Close())
	}
	return kept, nil
}

// Close removes the copy.
func (s Spooled) Close() error {
	if s.file == nil {
		return nil
	}
	defer os.Remove(s.file.Name())
	return s.file.Close()
}

type sealedFile struct {
	file  *os.File
	block cipher.Block
}

func (s sealedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := s.file.ReadAt(p, offset)
	s.streamAt(offset).XORKeyStream(p[:n], p[:n])
	return n, err
}

// streamAt returns the key stream from an offset on.
func (s sealedFile) streamAt(offset int64) cipher.Stream {
	var counter, skipped [aes.BlockSize]byte
	binary.BigEndian.PutUint64(counter[8:], uint64(offset/aes.BlockSize))
	stream := cipher.NewCTR(s.block, counter[:])
	stream.XORKeyStream(skipped[:], skipped[:offset%aes.BlockSize])
	return stream
}
