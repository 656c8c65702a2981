package formats

import (
	"bufio"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/inquest-ci/inquest/internal/flake"
)

// headSize is how much of a file is looked at to tell its encoding and format.
const headSize = 64 << 10

// inflate returns the file without any gzip around it, and how it starts.
func inflate(r io.Reader, size *int64, limit int64) (in *bufio.Reader, head []byte, err error) {
	packed := &meter{r: r, size: new(int64), limit: limit}
	in = bufio.NewReader(packed)
	unpacked := &meter{r: in, size: size, limit: limit}
	if magic, _ := in.Peek(2); string(magic) == "\x1f\x8b" {
		z, err := gzip.NewReader(in)
		if err != nil {
			return nil, nil, damaged("gzip", err)
		}
		unpacked.r, unpacked.packed = unpacking{"gzip", z}, packed
	}
	in = bufio.NewReaderSize(unpacked, headSize)
	head, err = peek(in)
	return in, head, err
}

func peek(in *bufio.Reader) ([]byte, error) {
	head, err := in.Peek(headSize)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

// A bomb inflates a thousandfold, and the most repetitive report far less.
// Past bombSize, that ratio is refused without inflating up to the limit.
const (
	bombSize  = 32 << 20
	bombRatio = 500
)

// meter counts bytes against a limit. Its errors stick, so that none is lost
// to a look ahead.
type meter struct {
	r      io.Reader
	size   *int64
	limit  int64
	packed *meter // the compressed side, if r inflates it
	admit  func() error
	read   int64
	err    error
}

func (m *meter) Read(p []byte) (int, error) {
	if m.err != nil {
		return 0, m.err
	}
	n, err := m.r.Read(p)
	m.read += int64(n)
	*m.size += int64(n)
	switch {
	case *m.size > m.limit:
		err = TooLarge(m.limit)
	case m.packed != nil && m.read > bombSize && m.read/bombRatio > m.packed.read:
		err = flake.Errorf(flake.ErrTooLarge, "the file inflates more than %d times, as no test report does: check the file", bombRatio)
	case *m.size > LargeBytes && m.admit != nil && err == nil:
		err = m.admit()
	}
	m.err = err
	return n, err
}

// TooLarge is the error for input past a limit on its size.
func TooLarge(limit int64) error {
	return flake.Errorf(flake.ErrTooLarge, "more than %d MiB after decompression, the limit for one request: send it in parts", limit>>20)
}
