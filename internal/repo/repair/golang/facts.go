package golang

import (
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/repo/repair"
)

var (
	skipping = lazy.Compile(`\.Skip(?:f|Now)?$|^(?:os\.Exit|runtime\.Goexit)$`)
	retrying = lazy.Compile(`(?i)^(?:retry|backoff|flaky)\.`)
	// chance matches the variables whose replacement takes chance out of a test, and none of the code that it tests.
	chance = lazy.Compile(`(?i)(?:^|\.)(?:get|current)?(?:now|clock|time|since|until|rand|random|rng|sleep)+(?:func|fn|source|u?int\d*n?|float|perm|shuffle)?\d*$`)
)

// TestSource goes by the name that go gives test files.
func (*Runner) TestSource(_ context.Context, files []string) ([]string, error) {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !isTestFile(file) }), nil
}

// Inspect finds nothing in source that does not parse.
func (*Runner) Inspect(_ context.Context, source []byte) ([]repair.Fact, error) {
	file, files, err := parseText(source)
	if err != nil {
		return nil, nil
	}
	in := &inspection{files: files, standard: map[string]bool{}, functions: map[string]bool{}}
	for _, function := range all[*ast.FuncDecl](file) {
		in.functions[function.Name.Name] = function.Recv == nil
	}
	for _, spec := range file.Imports {
		top, _, _ := strings.Cut(spec.Path.Value, "/")
		in.standard[calledIn(spec)] = !strings.Contains(top, ".")
	}
	for _, declaration := range file.Decls {
		if general, ok := declaration.(*ast.GenDecl); ok && general.Tok == token.IMPORT {
			continue
		}
		in.read(declaration)
	}
	return in.facts, nil
}

// inspection reads one file.
type inspection struct {
	files     *token.FileSet
	standard  map[string]bool // by the name of an import
	functions map[string]bool // that the file declares
	facts     []repair.Fact
	// function is the name of the one being read; checked are the names that its
	// assertions read, and locals those that it declares.
	function        string
	checked, locals map[string]bool
}

func (in *inspection) add(kind repair.FactKind, node ast.Node, text string) {
	if kind != repair.Input {
		text = in.function + ": " + text
	}
	in.facts = append(in.facts, repair.Fact{Kind: kind, Text: text, Line: in.files.Position(node.Pos()).Line})
}

func (in *inspection) read(declaration ast.Decl) {
	in.function, in.checked, in.locals = "", map[string]bool{}, map[string]bool{}
	if function, ok := declaration.(*ast.FuncDecl); ok {
		if in.function = function.Name.Name; in.function == "TestMain" || in.function == "init" {
			in.add(repair.Hook, function, printed(in.files, function))
		}
	}
	mark := func(names map[string]bool, node ast.Node) {
		for _, name := range all[*ast.Ident](node) {
			names[name.Name] = name.Name != "_" && name.Name != "err"
		}
	}
	var assignments []*ast.AssignStmt
	ast.PreorderStack(declaration, nil, func(node ast.Node, stack []ast.Node) bool {
		// What is put back once the test has ended is no part of what it checks.
		if assignment, ok := node.(*ast.AssignStmt); ok && (assignment.Tok == token.DEFINE || !slices.ContainsFunc(stack, isCleanUp)) {
			assignments = append(assignments, assignment)
		}
		if loop, ok := node.(*ast.RangeStmt); ok && loop.Value != nil {
			assignments = append(assignments, &ast.AssignStmt{Lhs: []ast.Expr{loop.Value}, Tok: loop.Tok, Rhs: []ast.Expr{loop.X}})
		}
		if isAssertion(node, stack) {
			in.add(repair.Assertion, node, identity(in.files, node, stack))
			mark(in.checked, node)
		} else if spec, ok := node.(*ast.ValueSpec); ok {
			mark(in.locals, spec.Names[0])
		}
		return true
	})
	for _, assignment := range slices.Backward(assignments) {
		for _, left := range assignment.Lhs {
			if assignment.Tok == token.DEFINE {
				mark(in.locals, left)
			}
			if in.checked[nameOf(left)] {
				mark(in.checked, assignment)
			}
		}
	}
	ast.PreorderStack(declaration, nil, func(node ast.Node, stack []ast.Node) bool {
		in.control(node, stack)
		if assignment, ok := node.(*ast.AssignStmt); ok && assignment.Tok == token.DEFINE && inWait(stack) {
			return true // what it declares ends with the wait
		}
		return in.values(node)
	})
}

func isCleanUp(node ast.Node) bool {
	call, isCall := node.(*ast.CallExpr)
	_, deferred := node.(*ast.DeferStmt)
	return deferred || isCall && strings.HasSuffix(nameOf(call.Fun), ".Cleanup")
}

// sleep tells a goroutine's from one as long that waits for it.
func (in *inspection) sleep(node ast.Node, stack []ast.Node) {
	inGoroutine := slices.ContainsFunc(stack, func(outer ast.Node) bool { _, ok := outer.(*ast.GoStmt); return ok })
	in.add(repair.Sleep, node, fmt.Sprint(inGoroutine, printed(in.files, node)))
}

func (in *inspection) control(node ast.Node, stack []ast.Node) {
	switch node := node.(type) {
	case *ast.CallExpr:
		switch name := nameOf(node.Fun); {
		case skipping.MatchString(name) && in.function != "TestMain":
			in.add(repair.Skip, node, identity(in.files, node.Fun, stack))
		case retrying.MatchString(name):
			in.add(repair.Retry, node, name)
		case polling.MatchString(name):
			in.add(repair.Poll, node, "")
		case name == "recover":
			in.add(repair.Exit, node, name)
		case isSleep(node) && !slices.ContainsFunc(stack, isPoll):
			in.sleep(node, stack)
		}
	case *ast.ExprStmt:
		if _, alone := stack[len(stack)-1].(*ast.BlockStmt); alone && isTimer(node) && !slices.ContainsFunc(stack, isPoll) {
			in.sleep(node, stack)
		}
	case *ast.ReturnStmt, *ast.BranchStmt:
		if branch, ok := node.(*ast.BranchStmt); ok && branch.Label == nil && inWait(stack) {
			return
		}
		for _, outer := range slices.Backward(stack) {
			if signature := signatureOf(outer); signature != nil {
				if tester(signature) != "" {
					in.add(repair.Exit, node, identity(in.files, node, stack))
				}
				break
			}
		}
	case *ast.ForStmt, *ast.RangeStmt:
		if isPoll(node) {
			in.add(repair.Poll, node, "")
		} else if endsEarly(node) {
			in.add(repair.Retry, node, "")
		}
	}
}

// values reports whether what is in a node counts too.
func (in *inspection) values(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.BasicLit:
		in.add(repair.Input, node, path.Base(strings.Trim(node.Value, "\"`"))) // a file may move to another folder
	case *ast.Ident:
		if node.Name == "true" || node.Name == "false" {
			in.add(repair.Input, node, node.Name)
		}
	case *ast.CallExpr:
		name := nameOf(node.Fun)
		if root, _, _ := strings.Cut(name, "."); !in.standard[root] && name != "" {
			in.add(repair.Input, node, name[strings.LastIndex(name, ".")+1:]+"()")
		}
		if (name == "copy" || name == "clear" || name == "delete" || name == "maps.Copy") && len(node.Args) > 0 {
			in.binds(node.Args[0], node.Args[len(node.Args)-1])
		}
		return !isSleep(node)
	case *ast.ExprStmt:
		return !isTimer(node)
	case *ast.ValueSpec:
		in.binds(node.Names[0], nil)
	case *ast.IncDecStmt:
		in.binds(node.X, nil)
	case *ast.SendStmt:
		in.binds(node.Chan, nil)
	case *ast.AssignStmt:
		for i, left := range node.Lhs {
			in.binds(left, node.Rhs[min(i, len(node.Rhs)-1)])
		}
	}
	return true
}

func (in *inspection) binds(left, value ast.Expr) {
	name := nameOf(left)
	root, _, _ := strings.Cut(name, ".")
	_, isLiteral := value.(*ast.FuncLit)
	isResult := func(name *ast.Ident) bool { return in.checked[name.Name] && in.locals[name.Name] }
	switch {
	case (isLiteral || in.functions[nameOf(value)]) && !in.locals[root] && !chance.MatchString(name):
		in.add(repair.Stub, left, name)
	// A package's variable may be reset, but not to what the test has got.
	case in.checked[root] && (in.locals[root] || value != nil && contains(value, isResult)):
		in.add(repair.Rebinding, left, root)
		for _, operator := range operators(value) {
			in.add(repair.Rebinding, left, root+" "+operator)
		}
	}
}

// operators returns those with which an expression, which may be nil, could bend a result.
func operators(value ast.Expr) (found []string) {
	if value == nil {
		return nil
	}
	ast.Inspect(value, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.BinaryExpr:
			found = append(found, node.Op.String())
		case *ast.CallExpr:
			if name := nameOf(node.Fun); name == "min" || name == "max" {
				found = append(found, name)
			}
		case *ast.FuncLit:
			return false
		}
		return true
	})
	return found
}
