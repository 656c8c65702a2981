package formats

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/parallel"
)

// xmlHandler receives a well-formed document's parts, cleaned and masked.
type xmlHandler interface {
	start(e element) error
	end() error
	text(text string)
	comment(text string)
}

type element struct {
	name  string
	attrs []xml.Attr
}

func (e element) attr(name string) string {
	for _, a := range e.attrs {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (e element) has(name string) bool {
	return slices.ContainsFunc(e.attrs, func(a xml.Attr) bool { return a.Name.Local == name })
}

// xmlDialect has what sets a format's documents apart.
type xmlDialect struct {
	// names are the attributes that tell tests apart.
	names []string
	// lists are the elements that hold records, and no text.
	lists []string
	// parts are the elements that walkTree keeps in their parent.
	parts []string
}

// xmlWalk streams a document to a handler, and writes what the handler saw.
type xmlWalk struct {
	xmlDialect
	handler xmlHandler
	kept    *keeper
	// lastNames has the latest value of each of the names. A class's name comes again for each of its tests.
	lastNames []cleanedName
	open      []xml.Name
	secrets   secret.Stream
	// hidden is set inside a property that is named like a secret.
	hidden, sawRoot bool
	// secretKey is set after such a name in TRX's <Key>, for the <Value> that follows.
	secretKey bool
}

type cleanedName struct{ raw, clean string }

// settingElements have a name and a value.
var settingElements = []string{"property", "setting", "item", "trait", "attribute"}

func walkXML(in *bufio.Reader, kept *keeper, dialect xmlDialect, handler xmlHandler) error {
	tokens, stop := parallel.Ahead(xmlTokens(in), func(t xmlToken) int { return t.size }, 16<<10)
	defer stop()
	w := xmlWalk{xmlDialect: dialect, handler: handler, kept: kept, lastNames: make([]cleanedName, len(dialect.names))}
	for t := range tokens {
		if t.err == nil {
			t.err = w.visit(t.Token)
		}
		if t.err != nil && (!errors.Is(t.err, io.EOF) || len(w.open) > 0 || !w.sawRoot) {
			return fmt.Errorf("line %d, column %d: %w", t.line, t.column, w.explain(t.err))
		}
	}
	return nil
}

func (w *xmlWalk) explain(err error) error {
	syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF), isSyntax && strings.Contains(syntax.Msg, "unexpected EOF"):
		place := "before its first element"
		if len(w.open) > 0 {
			place = "inside <" + w.open[len(w.open)-1].Local + ">"
		} else if w.sawRoot {
			place = "in the middle of a tag"
		}
		return flake.Errorf(flake.ErrInvalid, "the report is truncated %s: the runner may have been killed or the disk full, so run the tests again", place)
	case isSyntax:
		return malformedXML(flake.Clip(cleanText(syntax.Msg), 200))
	case strings.HasPrefix(err.Error(), "xml: "):
		return malformedXML(strings.TrimPrefix(err.Error(), "xml: "))
	default:
		return err
	}
}

func malformedXML(cause string) error {
	return flake.Errorf(flake.ErrInvalid, "malformed XML (%s): check that nothing else wrote to the file, and run the tests again", cause)
}

func (w *xmlWalk) visit(token xml.Token) error {
	switch t := token.(type) {
	case xml.StartElement:
		return w.start(t)
	case xml.EndElement:
		if len(w.open) == 0 || w.open[len(w.open)-1] != t.Name {
			return malformedXML("</" + t.Name.Local + "> does not close the open element")
		}
		w.open, w.hidden, w.secrets = w.open[:len(w.open)-1], false, secret.Stream{}
		w.write("</", qualified(t.Name), ">")
		return w.handler.end()
	case xmlText:
		if len(w.open) == 0 {
			return checkStrayText(string(t))
		}
		text := w.kept.piece(&w.secrets, string(t))
		if strings.ContainsRune(text, controlPictures) && slices.Contains(w.lists, w.open[len(w.open)-1].Local) {
			return zeroedRecords()
		}
		if w.hidden && strings.TrimSpace(text) != "" {
			text = secret.Masked
		}
		if w.open[len(w.open)-1].Local == "Key" {
			w.secretKey = secret.IsName(text)
		}
		w.write(textEscaper.Replace(text))
		w.handler.text(text)
	case xmlComment:
		if len(t) > 0 {
			text := w.kept.text(string(t))
			w.write("<!--", text, "-->")
			w.handler.comment(text)
		}
	}
	return nil
}

func (w *xmlWalk) start(t xml.StartElement) error {
	if len(w.open) == maxDepth {
		return flake.Errorf(flake.ErrTooLarge, "elements are nested more than %d deep, as in no test report: check the file", maxDepth)
	}
	w.open, w.sawRoot = append(w.open, t.Name), true
	e := element{name: t.Name.Local, attrs: t.Attr}
	w.hidden = slices.Contains(settingElements, e.name) && secret.IsName(e.attr("name")) || e.name == "Value" && w.secretKey
	w.secretKey = false

	w.write("<", qualified(t.Name))
	for i := range e.attrs {
		a := &e.attrs[i]
		switch n := slices.Index(w.names, a.Name.Local); {
		case n >= 0:
			if a.Value != w.lastNames[n].raw {
				w.lastNames[n] = cleanedName{a.Value, w.kept.name(a.Value)}
			}
			a.Value = w.lastNames[n].clean
		case a.Name.Local == "value" && w.hidden:
			a.Value = secret.Masked
		default:
			a.Value = w.kept.text(a.Value)
		}
		w.write(" ", qualified(a.Name), `="`, attrEscaper.Replace(a.Value), `"`)
	}
	w.write(">")
	return w.handler.start(e)
}

var (
	textEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	attrEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "\n", "&#10;", "\t", "&#9;")
)

func (w *xmlWalk) write(parts ...string) {
	for _, part := range parts {
		_, _ = w.kept.WriteString(part) // the error sticks until Flush
	}
}

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}
