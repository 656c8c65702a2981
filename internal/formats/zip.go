package formats

import (
	"archive/zip"
	"bufio"
	"errors"
	"io"

	"github.com/inquest-ci/inquest/internal/flake"
)

// readZip copies the archive first, as a zip file's index is at its end.
func (u *unpacker) readZip(in *bufio.Reader, visit func(entry) error) error {
	packed := &meter{r: in, size: new(int64), limit: MaxUploadBytes}
	file, err := Spool(packed)
	if err != nil {
		return err
	}
	defer file.Close()

	source := &zipSource{ReaderAt: file}
	archive, err := zip.NewReader(source, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // the visitor names the entry
		return damaged("zip", err)
	}
	source.indexed = true

	// One meter for all entries, since a bomb can be many small ones, or one listed many times.
	inflated := &meter{size: new(int64), limit: maxUnpackedBytes, packed: packed}
	for _, f := range archive.File {
		err := visit(entry{path: f.Name, mode: f.Mode(), open: func() (io.Reader, error) {
			r, err := openZipped(f)
			inflated.r, inflated.err = unpacking{"zip", r}, nil
			return inflated, err
		}})
		if err != nil {
			return err
		}
	}
	return nil
}

func openZipped(f *zip.File) (io.Reader, error) {
	const encrypted = 1
	if f.Flags&encrypted != 0 {
		return nil, flake.Errorf(flake.ErrInvalid, "this entry is encrypted: pack it without a password")
	}
	r, err := f.Open() // it holds nothing that needs closing
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, flake.Errorf(flake.ErrInvalid, "this entry is compressed by method %d: pack it with deflate, the usual one", f.Method)
	}
	return r, damaged("zip", err)
}

// zipSource bounds the index, which archive/zip holds in memory before any entry can be counted.
type zipSource struct {
	io.ReaderAt
	read    int
	indexed bool
}

func (s *zipSource) ReadAt(p []byte, offset int64) (int, error) {
	if s.read += len(p); s.read > maxTokenBytes && !s.indexed {
		return 0, tooManyEntries()
	}
	return s.ReaderAt.ReadAt(p, offset)
}
