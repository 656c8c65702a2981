package store

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
)

// SQLite applies whatever write-ahead log lies beside a database, even one of another
// copy, and that corrupts it. So each write stamps the database's header with a new number
// and the one before, and a log is applied only if it has the stamp of the file.

// stamp keeps them in the two fields that SQLite leaves to applications.
func stamp(ctx context.Context, t *sql.Tx) error {
	var last int32
	if err := t.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&last); err != nil {
		return err
	}
	_, err := t.ExecContext(ctx, fmt.Sprintf(`PRAGMA application_id = %d; PRAGMA user_version = %d`, last, 1+rand.Int32N(math.MaxInt32-1)))
	return err
}

// The layout of SQLite's files.
const (
	fileHeader, stampAt, lastStampAt = 100, 60, 68
	logHeader, pageSizeAt, logSaltAt = 32, 8, 16
	frameHeader, frameSaltAt         = 24, 8
	saltBytes, stampBytes            = 8, 4
)

// checkLog fails if a database's log is not its own. Nothing may have the database open.
func checkLog(path string) error {
	log, err := os.Open(path + "-wal")
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer log.Close()
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) { // SQLite then drops the log
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()

	own, header, frame := make([]byte, fileHeader), make([]byte, logHeader), make([]byte, frameHeader+fileHeader)
	if !readAt(file, own, 0) || !readAt(log, header, 0) {
		return nil
	}
	foreign := false
	for at := int64(logHeader); readAt(log, frame, at) && bytes.Equal(frame[frameSaltAt:][:saltBytes], header[logSaltAt:][:saltBytes]); {
		if page := frame[frameHeader:]; binary.BigEndian.Uint32(frame) == 1 {
			if wanted := own[stampAt:][:stampBytes]; bytes.HasPrefix(page[stampAt:], wanted) || bytes.HasPrefix(page[lastStampAt:], wanted) {
				return nil
			}
			foreign = true
		}
		at += frameHeader + int64(binary.BigEndian.Uint32(header[pageSizeAt:]))
	}
	if foreign {
		return fmt.Errorf("%s is left from another copy of the database, and would corrupt this one: delete it, or put back the file that it belongs to", log.Name())
	}
	return nil
}

func readAt(from io.ReaderAt, into []byte, offset int64) bool {
	n, _ := from.ReadAt(into, offset) // SQLite will meet any error itself
	return n == len(into)
}
