package formats

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/inquest-ci/inquest/internal/flake"
)

// eachLine calls read with each line, and adds its number to any error. The last is
// what follows the last line break, which is mostly nothing.
func eachLine(in *bufio.Reader, read func(line []byte, last bool) error) error {
	var line []byte
	for number, last := 1, false; !last; number++ {
		var err error
		line, err = readLine(in, line[:0])
		if last = errors.Is(err, io.EOF); last || err == nil {
			err = read(line, last)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	return nil
}

// readLine appends the next line to line. With the last it returns io.EOF.
func readLine(in *bufio.Reader, line []byte) ([]byte, error) {
	for len(line) <= maxTokenBytes {
		piece, err := in.ReadSlice('\n')
		line = append(line, piece...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
	return nil, flake.Errorf(flake.ErrTooLarge, "the line is longer than %d MiB, as none in a test report is: check the file", maxTokenBytes>>20)
}
