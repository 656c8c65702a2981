package console

import (
	"fmt"
	"io"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/wire/quote"
)

// CI runners obey commands in a job's output. GitHub's begin a line with "::", after
// any white space. Its older "##[" and Azure's "##vso[" count anywhere in a line.
// Any output may end up in such a log, so none may hold one.
var (
	lineCommand   = lazy.Compile(`(?m)^([\s\pZ\p{Cf}]*)::`)
	inlineCommand = lazy.Compile(`##(\w*\[)`)
)

func withoutCommands(text string) string {
	return inlineCommand.ReplaceAllString(lineCommand.ReplaceAllString(text, `$1\::`), "## $1")
}

// jsonWithoutCommands changes no value: a # can only be in a string, where it has another spelling.
func jsonWithoutCommands(text []byte) []byte {
	return inlineCommand.ReplaceAll(text, []byte(`#\u0023$1`))
}

// jsonLog takes one whole record in each write, as slog gives them.
type jsonLog struct{ to io.Writer }

func (l jsonLog) Write(record []byte) (int, error) {
	if _, err := l.to.Write(jsonWithoutCommands(record)); err != nil {
		return 0, err
	}
	return len(record), nil
}

func (c *Console) forLog(text string) string {
	if c.NoLinks {
		text = strings.ReplaceAll(text, "://", "[:]//")
	}
	return withoutCommands(text)
}

// Level is how grave an annotation is.
type Level string

// The levels.
const (
	LevelError   Level = "error"
	LevelWarning Level = "warning"
	LevelNotice  Level = "notice"
)

var (
	messageEscapes = strings.NewReplacer("%", "%25", "\n", "%0A")
	titleEscapes   = strings.NewReplacer("%", "%25", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotate has GitHub Actions show a message beside the job. Its runner reads standard
// error too, so a result on standard output can still be parsed.
func (c *Console) Annotate(level Level, title, message string) {
	title, message = titleEscapes.Replace(c.forLog(quote.Printable(title))), messageEscapes.Replace(c.forLog(quote.Printable(message)))
	// The tests may have left a line unfinished.
	_, _ = fmt.Fprintf(c.Err, "\n::%s title=%s::%s\n", level, title, message) // there is nowhere else to say so
}
