package golang

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest-ci/inquest/internal/repo/repair"
)

// editor collects the changes of one patch, at the places that the syntax tree gives.
type editor struct {
	*source
	changes map[*ast.File][]change
	imports map[*ast.File][]string
	names   map[string]bool
	// opened are the blocks of one line whose statements have been moved to the next.
	opened map[*ast.BlockStmt]bool
	// pin is its proposal's, and goVersion the least that it needs, if go.mod may have to be raised to that.
	pin, goVersion string
}

type change struct {
	start, end int
	text       string
}

func (s *source) edit() *editor {
	return &editor{source: s, changes: map[*ast.File][]change{}, imports: map[*ast.File][]string{}, names: map[string]bool{}, opened: map[*ast.BlockStmt]bool{}}
}

func (e *editor) change(in ast.Node, start, end token.Pos, text string) {
	file, at := e.fileOf(in), e.files.File(in.Pos())
	e.changes[file] = append(e.changes[file], change{at.Offset(start), at.Offset(end), text})
}

func (e *editor) replace(node ast.Node, text string, args ...any) {
	e.change(node, node.Pos(), node.End(), fmt.Sprintf(text, args...))
}

func (e *editor) before(node ast.Node, text string, args ...any) {
	e.change(node, node.Pos(), node.Pos(), fmt.Sprintf(text, args...))
}

func (e *editor) after(node ast.Node, text string, args ...any) {
	e.change(node, node.End(), node.End(), fmt.Sprintf(text, args...))
}

// first makes something the first statements of a block.
func (e *editor) first(block *ast.BlockStmt, text string, args ...any) {
	text = "\n" + fmt.Sprintf(text, args...)
	if len(block.List) > 0 && e.files.Position(block.List[0].Pos()).Line == e.files.Position(block.Lbrace).Line && !e.opened[block] {
		e.opened[block] = true
		e.before(block.List[0], "\n")
	}
	e.change(block, block.Lbrace+1, block.Lbrace+1, text)
}

// fresh returns a name like this that the package does not use.
func (e *editor) fresh(name string) string {
	taken := func(name string) bool {
		for ident := range e.info.Defs {
			if ident.Name == name && ident.Pos().IsValid() && (e.inTests(ident) || e.info.Defs[ident] != nil && e.info.Defs[ident].Parent() == e.info.Defs[ident].Pkg().Scope()) {
				return true
			}
		}
		return e.names[name]
	}
	chosen := name
	for n := 2; taken(chosen); n++ {
		chosen = fmt.Sprint(name, n)
	}
	e.names[chosen] = true
	return chosen
}

// need returns what a package is called in a node's file, importing it if need be.
func (e *editor) need(in ast.Node, path string) string {
	file, name := e.fileOf(in), packageName.FindStringSubmatch(path)[1]
	spec := strconv.Quote(path)
	for _, imported := range file.Imports {
		if called := calledIn(imported); imported.Path.Value == spec && called != "_" && called != "." {
			return called
		}
	}
	if slices.ContainsFunc(file.Imports, func(other *ast.ImportSpec) bool { return calledIn(other) == name }) {
		name = "std" + name
		spec = name + " " + spec
	}
	if !slices.Contains(e.imports[file], spec) {
		e.imports[file] = append(e.imports[file], spec)
	}
	return name
}

// reference returns how a node's file can name a package's variable, if it can.
func (e *editor) reference(in ast.Node, variable types.Object) (string, bool) {
	if e.fileOf(in).Name.Name == variable.Pkg().Name() {
		return variable.Name(), true
	}
	if !variable.Exported() {
		return "", false
	}
	for _, imported := range e.fileOf(in).Imports {
		if imported.Path.Value == strconv.Quote(variable.Pkg().Path()) && calledIn(imported) == "." {
			return variable.Name(), true
		}
	}
	return e.need(in, variable.Pkg().Path()) + "." + variable.Name(), true
}

// result returns the changed files, with only their changed declarations formatted.
func (e *editor) result(relative func(string) string) (repair.Files, error) {
	files := repair.Files{}
	for file, changes := range e.changes {
		old, err := os.ReadFile(e.path(file))
		if err != nil {
			return nil, err
		}
		text, err := splice(old, changes)
		if err == nil {
			text, err = mendImports(text, file, e.imports[file])
		}
		if err == nil {
			text, err = formatChanged(text, old)
		}
		if err != nil {
			return nil, err
		}
		files[relative(e.path(file))] = text
	}
	return files, nil
}

func splice(text []byte, changes []change) (spliced []byte, err error) {
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	done := 0
	for _, c := range changes {
		if c.start < done {
			return nil, errors.New("two changes overlap")
		}
		spliced, done = append(append(spliced, text[done:c.start]...), c.text...), c.end
	}
	return append(spliced, text[done:]...), nil
}

// mendImports adds some imports, and drops those that a file used before and no longer does.
func mendImports(text []byte, before *ast.File, added []string) ([]byte, error) {
	file, files, err := parseText(text)
	if err != nil {
		return nil, err
	}
	offset := func(pos token.Pos) int { return files.Position(pos).Offset }
	uses := func(file *ast.File, name string) bool {
		return contains(file, func(s *ast.SelectorExpr) bool { return nameOf(s.X) == name })
	}
	var changes []change
	if len(added) > 0 {
		at, lines := offset(file.Name.End()), strings.Join(added, "\n")
		if len(file.Imports) == 0 {
			changes = append(changes, change{at, at, "\n\nimport (\n" + lines + "\n)"})
		} else if first := file.Decls[0].(*ast.GenDecl); first.Lparen.IsValid() {
			changes = append(changes, change{offset(first.Lparen) + 1, offset(first.Lparen) + 1, "\n" + lines})
		} else {
			at = offset(first.Specs[0].Pos())
			changes = append(changes, change{at, at, "(\n" + lines + "\n"}, change{offset(first.End()), offset(first.End()), "\n)"})
		}
	}
	for _, spec := range file.Imports {
		if name := calledIn(spec); uses(before, name) && !uses(file, name) {
			changes = append(changes, change{bytes.LastIndexByte(text[:offset(spec.Pos())], '\n'), offset(spec.End()), ""})
		}
	}
	return splice(text, changes)
}

func formatChanged(text, old []byte) ([]byte, error) {
	file, files, err := parseText(text)
	if err != nil {
		return nil, err
	}
	const header = "package p\n\n"
	var changes []change
	for _, declaration := range file.Decls {
		c := change{start: files.Position(declaration.Pos()).Offset, end: files.Position(declaration.End()).Offset}
		if bytes.Contains(old, text[c.start:c.end]) {
			continue
		}
		formatted, err := format.Source(append([]byte(header), text[c.start:c.end]...))
		if err != nil {
			return nil, err
		}
		c.text = strings.TrimSpace(string(formatted[len(header):]))
		changes = append(changes, c)
	}
	if text, err = splice(text, changes); bytes.Contains(old, []byte("\r\n")) {
		text = []byte(strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(string(text)))
	}
	return text, err
}
