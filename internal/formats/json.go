package formats

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/secret"
)

// jsonDialect says which strings of a format are not masked as text. Each is given
// as "outer.key", where outer is the key of the object, or of the list that it is in.
type jsonDialect struct {
	// names tell tests apart, so their masks must do that too.
	names []string
	// encoded ones are dropped, as no secret could be found in them.
	encoded []string
}

// jsonWalk streams a document. A reader steps through the outer objects and lists, and
// decodes one record at a time. All that passes is cleaned, masked and written to kept.
type jsonWalk struct {
	jsonDialect
	source  *jsonSource
	decoder *json.Decoder
	kept    *keeper
	record  *bytes.Buffer // what is being decoded, if anything is
	values  int           // in that record
	keys    []string      // of the open members
	known   map[string]jsonKey
	depth   int
	hidden  bool // within a member that is named like a secret
	secrets secret.Stream
	// lastText is the last string, and lastKey its place. A private key may span a list of lines.
	lastText, lastKey string
}

// walkJSON has read take each document in a file: some runners append to theirs.
func walkJSON(in *bufio.Reader, kept *keeper, dialect jsonDialect, read func(*jsonWalk) error) error {
	source := &jsonSource{r: in, line: 1}
	w := &jsonWalk{jsonDialect: dialect, source: source, decoder: json.NewDecoder(source), kept: kept, keys: []string{"", ""}, known: map[string]jsonKey{}}
	w.decoder.UseNumber()
	err := read(w)
	for err == nil && w.decoder.More() {
		err = read(w)
	}
	if err == nil {
		if _, err = w.decoder.Token(); errors.Is(err, io.EOF) {
			return nil
		}
	}
	unread, _ := io.ReadAll(w.decoder.Buffered()) // it is in memory
	return fmt.Errorf("line %d: %w", source.line-bytes.Count(unread, []byte("\n")), explainJSON(err))
}

func explainJSON(err error) error {
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	mistyped, isMistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case flake.Permanent(err):
		return err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return flake.Errorf(flake.ErrInvalid, "the report is truncated: the runner may have been killed or the disk full, so run the tests again")
	case isSyntax:
		return malformedJSON(syntax.Error())
	case isMistyped:
		return malformedJSON(fmt.Sprintf("%q cannot be a JSON %s", mistyped.Field, mistyped.Value))
	default:
		return err
	}
}

func malformedJSON(cause string) error {
	return flake.Errorf(flake.ErrInvalid, "malformed JSON report (%s): check that nothing else wrote to the file, and run the tests again", cause)
}

// jsonMembers has, by key, what takes the value of each member that is wanted.
type jsonMembers map[string]func() error

// object reads some members of an object, and skips the others.
func (w *jsonWalk) object(wanted jsonMembers) error {
	if ok, err := w.open('{'); !ok {
		return err
	}
	return w.members(wanted)
}

// into returns what decodes a member.
func (w *jsonWalk) into(value any) func() error {
	return func() error { return w.decode(value) }
}

// list calls item for each value, which it must take.
func (w *jsonWalk) list(item func() error) error {
	if ok, err := w.open('['); !ok {
		return err
	}
	return w.items(item)
}

// decode takes the next value whole. Its long texts are cut to excerpts.
func (w *jsonWalk) decode(into any) error {
	w.record, w.values = new(bytes.Buffer), 0
	defer func() { w.record = nil }()
	if err := w.skip(); err != nil {
		return err
	}
	return json.Unmarshal(w.record.Bytes(), into)
}

// eachJSON decodes the values of a list, one at a time.
func eachJSON[T any](w *jsonWalk, use func(T) error) error {
	return w.list(func() error {
		var value T
		if err := w.decode(&value); err != nil {
			return err
		}
		return use(value)
	})
}

// skip takes the next value unread.
func (w *jsonWalk) skip() error {
	token, err := w.token()
	switch t := token.(type) {
	case json.Delim:
		if t == '{' {
			return w.members(nil)
		}
		return w.items(w.skip)
	case string:
		w.writeString(w.clean(t))
	case json.Number:
		if w.hidden {
			w.writeString(secret.Masked)
		} else {
			w.write(t.String())
		}
	case bool:
		w.write(fmt.Sprint(t))
	default:
		w.write("null")
	}
	return err
}

func (w *jsonWalk) token() (json.Token, error) {
	if w.record != nil && w.record.Len() > maxTokenBytes {
		return nil, flake.Errorf(flake.ErrTooLarge, "one test's record is longer than %d MiB: have it print less", maxTokenBytes>>20)
	}
	if w.values++; w.record != nil && w.values > maxValues {
		return nil, flake.Errorf(flake.ErrTooLarge, "one test's record has more than %d values: have it report less", maxValues)
	}
	w.source.sinceToken = 0
	return w.decoder.Token()
}

// open takes the start of an object or list. Null stands for an empty one.
func (w *jsonWalk) open(want json.Delim) (bool, error) {
	switch token, err := w.token(); {
	case err != nil:
		return false, err
	case token == nil:
		w.write("null")
		return false, nil
	case token != want:
		return false, malformedJSON(fmt.Sprintf("a value in %q should start with %s", flake.Clip(w.keys[len(w.keys)-1], 40), want))
	default:
		return true, nil
	}
}

func (w *jsonWalk) members(wanted jsonMembers) error {
	hidden, name := w.hidden, ""
	return w.sequence("{", "}", func() error {
		token, err := w.token()
		if err != nil {
			return err
		}
		key, _ := token.(string) // the decoder allows nothing else here
		known := w.learn(key)
		w.write(known.written)
		w.keys, w.hidden = append(w.keys, key), hidden || known.secret || key == "value" && secret.IsName(name)
		if take := wanted[key]; take != nil {
			err = take()
		} else {
			err = w.skip()
		}
		if key == "name" {
			name = w.lastText
		}
		w.keys, w.hidden = w.keys[:len(w.keys)-1], hidden
		return err
	})
}

type jsonKey struct {
	written string
	secret  bool
}

// learn remembers what a key is, as every record repeats the same few.
func (w *jsonWalk) learn(key string) jsonKey {
	const most, longest = 1000, 100
	known, ok := w.known[key]
	if !ok {
		quoted, _ := json.Marshal(w.kept.text(key)) // a string cannot fail
		known = jsonKey{string(quoted) + ":", secret.IsName(key)}
		if len(w.known) < most && len(key) < longest {
			w.known[key] = known
		}
	}
	return known
}

func (w *jsonWalk) items(item func() error) error { return w.sequence("[", "]", item) }

func (w *jsonWalk) sequence(start, end string, each func() error) error {
	if w.depth++; w.depth > maxDepth {
		return flake.Errorf(flake.ErrTooLarge, "values are nested more than %d deep, as in no test report: check the file", maxDepth)
	}
	w.write(start)
	for first := true; w.decoder.More(); first = false {
		if !first {
			w.write(",")
		}
		if err := each(); err != nil {
			return err
		}
	}
	w.depth--
	w.write(end)
	_, err := w.token()
	return err
}

func (w *jsonWalk) clean(text string) string {
	key := strings.Join(w.keys[len(w.keys)-2:], ".")
	if key != w.lastKey {
		w.secrets = secret.Stream{}
	}
	w.lastKey, w.lastText = key, text
	switch {
	case w.hidden:
		return secret.Masked
	case slices.Contains(w.names, key):
		return w.kept.name(text)
	case slices.Contains(w.encoded, key):
		return ""
	default:
		return w.kept.piece(&w.secrets, text)
	}
}

func (w *jsonWalk) write(text string) {
	_, _ = w.kept.WriteString(text) // the error sticks until Flush
	if w.record != nil {
		w.record.WriteString(text)
	}
}

func (w *jsonWalk) writeString(text string) {
	quoted, _ := json.Marshal(text) // a string cannot fail
	_, _ = w.kept.Write(quoted)     // the error sticks until Flush
	if w.record == nil {
		return
	}
	if len(text) > maxErrorBytes {
		quoted, _ = json.Marshal(shorten(text, maxErrorBytes))
	}
	w.record.Write(quoted)
}

// jsonSource feeds encoding/json, which counts no lines and holds a token of any length.
type jsonSource struct {
	r                io.Reader
	line, sinceToken int
}

func (s *jsonSource) Read(p []byte) (int, error) {
	if s.sinceToken > maxTokenBytes {
		return 0, flake.Errorf(flake.ErrTooLarge, "one value is longer than %d MiB: attach large files by their path", maxTokenBytes>>20)
	}
	n, err := s.r.Read(p)
	s.sinceToken += n
	s.line += bytes.Count(p[:n], []byte("\n"))
	return n, err
}
