package formats

import (
	"bufio"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// node is an element, with its text and those of its children that were asked for.
type node struct {
	element
	parent   *node
	children []*node
	body     excerpt
	size     int // counts the nodes below it
	// failed is for a reader to mark that a failure has been recorded in this element.
	failed bool
}

// xmlTree hands each element to a reader as it closes, with the ones around it
// still open. Only parts stay in their parent, so a document is never held whole.
type xmlTree struct {
	parts  []string
	closed func(n *node) error
	open   *node
}

func walkTree(in *bufio.Reader, kept *keeper, dialect xmlDialect, closed func(*node) error) error {
	return walkXML(in, kept, dialect, &xmlTree{parts: dialect.parts, closed: closed})
}

func (t *xmlTree) start(e element) error {
	t.open = &node{element: e, parent: t.open}
	return nil
}

func (t *xmlTree) text(text string) { t.open.body.write(text) }

func (t *xmlTree) comment(string) {}

func (t *xmlTree) end() error {
	const maxParts = 100_000
	n := t.open
	if t.open = n.parent; n.parent != nil && slices.Contains(t.parts, n.name) {
		n.parent.children = append(n.parent.children, n)
		if n.parent.size += n.size + 1; n.parent.size > maxParts {
			return flake.Errorf(flake.ErrTooLarge, "one <%s> holds more than %d elements: check the file", flake.Clip(n.parent.name, 40), maxParts)
		}
	}
	return t.closed(n)
}

// child follows a path of names down. It returns nil, on which it and text work too, if there is none.
func (n *node) child(path ...string) *node {
	if n == nil || len(path) == 0 {
		return n
	}
	if i := slices.IndexFunc(n.children, func(c *node) bool { return c.name == path[0] }); i >= 0 {
		return n.children[i].child(path[1:]...)
	}
	return nil
}

func (n *node) text(path ...string) string {
	if n = n.child(path...); n == nil {
		return ""
	}
	return strings.TrimSpace(n.body.String())
}

// around returns an attribute of the nearest element of some name around this one.
func (n *node) around(name, attr string) string {
	for n = n.parent; n != nil; n = n.parent {
		if n.name == name {
			return n.attr(attr)
		}
	}
	return ""
}

// markFailed notes a recorded failure in every element around this one.
func (n *node) markFailed() {
	for ; n != nil; n = n.parent {
		n.failed = true
	}
}
