package formats

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Limits on the archives of one upload. They count what is not a report too.
const (
	maxArchiveDepth  = 3 // a CI system zips a job's tarball, which holds a runner's zip
	maxEntries       = 200_000
	maxUnpackedBytes = 4 * MaxUploadBytes
)

// unpacker finds the reports in a file, which may be an archive. It writes no entry to disk.
type unpacker struct {
	// report is given each report, decompressed, and the path to it.
	report  func(name string, in *bufio.Reader) error
	reports int
	leftOut []string // entries that are named like reports, and are none
	entries int
	size    int64
	depth   int
}

// entry is one member of an archive.
type entry struct {
	path string
	mode fs.FileMode
	open func() (io.Reader, error)
}

// An archiveReader visits each entry of an archive, in order.
type archiveReader func(u *unpacker, in *bufio.Reader, visit func(entry) error) error

func archiveReaderFor(head []byte) archiveReader {
	const tarMagicAt = 257
	switch {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("PK\x05\x06")):
		return (*unpacker).readZip
	case len(head) > tarMagicAt && bytes.HasPrefix(head[tarMagicAt:], []byte("ustar")) && bytes.IndexByte(head[:tarMagicAt], 0) >= 0:
		return (*unpacker).readTar
	default:
		return nil
	}
}

// file reads a file that a user named, so it must be a report or hold one.
func (u *unpacker) file(name string, r io.Reader) error {
	in, head, err := inflate(r, &u.size, maxUnpackedBytes)
	if err != nil {
		return err
	}
	read := archiveReaderFor(head)
	if read == nil {
		return u.report(name, in)
	}
	before := u.reports
	if err := u.archive(name, in, read); err != nil || u.reports > before {
		return err
	}
	return flake.Errorf(flake.ErrInvalid, "the archive holds no test report: check that the tests ran, and what was packed")
}

func (u *unpacker) archive(name string, in *bufio.Reader, read archiveReader) error {
	if u.depth == maxArchiveDepth {
		return flake.Errorf(flake.ErrTooLarge, "archives are nested more than %d deep: pack the reports themselves", maxArchiveDepth)
	}
	u.depth++
	defer func() { u.depth-- }()

	return read(u, in, func(e entry) error {
		if u.entries++; u.entries > maxEntries {
			return tooManyEntries()
		}
		e.path = path.Clean(strings.ReplaceAll(cleanName(e.path), `\`, "/"))
		if err := u.entry(name+"/"+e.path, e); err != nil {
			return fmt.Errorf("%s: %w", e.path, err)
		}
		return nil
	})
}

// entry treats a member of an archive as a file in a folder is treated.
func (u *unpacker) entry(name string, e entry) error {
	folders, naming := strings.Split(path.Dir(e.path), "/"), NamingOf(e.path)
	switch {
	case path.IsAbs(e.path) || folders[0] == "..":
		return flake.Errorf(flake.ErrInvalid, "this entry's path leads out of the archive: pack the reports from a folder above them")
	case e.mode.IsDir(), naming == Unrelated, slices.ContainsFunc(folders, HoldsNoReports):
		return nil
	case !e.mode.IsRegular() && naming == LikeReport:
		return flake.Errorf(flake.ErrInvalid, "this entry is a link or a device, not a file: pack the file itself, as `tar -h` does")
	case !e.mode.IsRegular():
		return nil
	}

	r, err := e.open()
	if err != nil {
		return err
	}
	in, head, err := inflate(r, &u.size, maxUnpackedBytes)
	if err != nil {
		return err
	}
	if read := archiveReaderFor(head); read != nil {
		return u.archive(name, in, read)
	}
	if Takes(e.path, kindOfText(head)) {
		u.reports++
		return u.report(name, in)
	}
	if naming == LikeReport {
		u.leftOut = append(u.leftOut, name)
	}
	return nil
}

func tooManyEntries() error {
	return flake.Errorf(flake.ErrTooLarge, "an upload's archives list at most %d entries: pack only the reports", maxEntries)
}

// damaged explains an error from unpacking, unless it has been explained.
func damaged(what string, err error) error {
	if err == nil || flake.Permanent(err) {
		return err
	}
	return flake.Errorf(flake.ErrInvalid, "the %s data is cut off or damaged (%w): fetch or pack the file again", what, err)
}

// unpacking is a reader whose errors mean that an archive is damaged.
type unpacking struct {
	what string
	r    io.Reader
}

func (u unpacking) Read(p []byte) (int, error) {
	n, err := u.r.Read(p)
	if errors.Is(err, io.EOF) {
		return n, err
	}
	return n, damaged(u.what, err)
}
