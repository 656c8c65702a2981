package formats

import (
	"archive/tar"
	"bufio"
	"errors"
	"io"
	"io/fs"
)

// readTar reads to the end of the stream, which checks a gzip file's sum, and
// finds any archive that was joined on.
func (u *unpacker) readTar(in *bufio.Reader, visit func(entry) error) error {
	for {
		if err := visitTar(tar.NewReader(unending{in}), visit); err != nil {
			return err
		}
		var c byte
		var err error
		for c == 0 && err == nil { // padding
			c, err = in.ReadByte()
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		_ = in.UnreadByte() // it was just read
	}
}

func visitTar(archive *tar.Reader, visit func(entry) error) error {
	for {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, tar.ErrInsecurePath): // the visitor names the entry
			return damaged("tar", err)
		case header.Typeflag == tar.TypeXGlobalHeader:
			continue
		}
		e := entry{path: header.Name, mode: header.FileInfo().Mode(), open: func() (io.Reader, error) { return unpacking{"tar", archive}, nil }}
		if header.Typeflag == tar.TypeLink {
			if NamingOf(header.Linkname) == LikeReport { // a second name for an entry that has been read
				continue
			}
			e.mode |= fs.ModeIrregular
		}
		if err := visit(e); err != nil {
			return err
		}
	}
}

// unending makes the end of a stream an error. A tar file marks its own end, but
// archive/tar also accepts one that is cut off between two entries.
type unending struct{ r io.Reader }

func (u unending) Read(p []byte) (int, error) {
	n, err := u.r.Read(p)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}
