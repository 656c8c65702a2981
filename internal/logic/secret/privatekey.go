package secret

import (
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

var (
	keyBegin = lazy.Compile(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----`)
	keyEnd   = lazy.Compile(`-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----`)
	keyBody  = lazy.Compile(`[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/]+=*\s*$`)
)

// maxKeyLines bounds the harm of a key whose end was cut off. An 8192-bit RSA
// key has about a hundred lines.
const maxKeyLines = 128

// maskKey masks whatever part of the line lies inside a private key.
func (s *Stream) maskKey(line string) string {
	if s.keyLines == 0 && !strings.Contains(line, "-----BEGIN") {
		return line
	}
	var done []byte
	for {
		if s.keyLines == 0 {
			begin := keyBegin.FindStringIndex(line)
			if begin == nil {
				return string(done) + line
			}
			done, line, s.keyLines = append(done, line[:begin[1]]...), line[begin[1]:], maxKeyLines
		}
		end := keyEnd.FindStringIndex(line)
		if end == nil {
			s.keyLines--
			body, newline := strings.CutSuffix(line, "\n")
			done = append(done, keyBody.ReplaceAllLiteralString(body, Masked)...)
			if newline {
				done = append(done, '\n')
			}
			return string(done)
		}
		if strings.TrimSpace(line[:end[0]]) != "" {
			done = append(done, Masked...)
		}
		done, line, s.keyLines = append(done, line[end[0]:end[1]]...), line[end[1]:], 0
	}
}
