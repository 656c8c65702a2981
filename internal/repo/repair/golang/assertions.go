package golang

import (
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/repo/repair"
)

// failing matches the methods of testing.T that fail a test, and asserting the
// packages and values of assertion libraries.
var (
	failing   = lazy.Compile(`^\w+\.(?:Errorf?|Fatalf?|Fail|FailNow)$`)
	asserting = lazy.Compile(`^(?:assert|require|is|must|qt|c|s|suite|g|gomega)\.(?:[A-Z]\w*)$|^(?:\w+\.)?So$`)
)

// tester returns the name of a function's parameter from package testing.
func tester(function *ast.FuncType) string {
	for _, field := range function.Params.List {
		if len(field.Names) > 0 && contains(field.Type, func(s *ast.SelectorExpr) bool { return nameOf(s) == "testing.T" || nameOf(s) == "testing.TB" }) {
			return field.Names[0].Name
		}
	}
	return ""
}

// testerAt returns the name of the innermost such parameter around a node.
func testerAt(stack []ast.Node) string {
	for _, outer := range slices.Backward(stack) {
		if signature := signatureOf(outer); signature != nil && tester(signature) != "" {
			return tester(signature)
		}
	}
	return ""
}

func fails(statement ast.Stmt, t string) bool {
	call := callIn(statement)
	return call != nil && failing.MatchString(nameOf(call.Fun)) && strings.HasPrefix(nameOf(call.Fun), t+".")
}

// isAssertion reports whether a statement can fail the test t: an if around a failure,
// a failure that is in no such if, or a call of a library or of a helper that is handed t.
func isAssertion(node ast.Node, stack []ast.Node) bool {
	t := testerAt(stack)
	if check, ok := node.(*ast.IfStmt); ok {
		return slices.ContainsFunc(check.Body.List, func(s ast.Stmt) bool { return fails(s, t) }) ||
			contains(check.Cond, func(call *ast.CallExpr) bool { return asserting.MatchString(nameOf(call.Fun)) }) && !inWait(stack)
	}
	call := callIn(node)
	if call == nil {
		return false
	}
	if fails(node.(ast.Stmt), t) {
		check, inIf := stack[len(stack)-2].(*ast.IfStmt)
		return !inIf || check.Body != stack[len(stack)-1]
	}
	name := nameOf(call.Fun)
	return name != "synctest.Test" && !strings.HasSuffix(name, ".Run") && (asserting.MatchString(name) && !polling.MatchString(name) && !strings.HasPrefix(name, t+".") ||
		slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return t != "" && nameOf(arg) == t }) ||
		contains(call.Fun, func(inner *ast.CallExpr) bool { return strings.HasSuffix(nameOf(inner.Fun), "Expect") }))
}

// identity spells out an assertion, and all that decides whether it runs.
func identity(files *token.FileSet, assertion ast.Node, stack []ast.Node) string {
	text := func(nodes ...ast.Node) (all string) {
		for _, node := range nodes {
			if node != nil {
				all += strings.Join(strings.Fields(printed(files, node)), "") + ";"
			}
		}
		return all
	}
	parts, inner := []string{text(assertion)}, assertion
	if check, ok := assertion.(*ast.IfStmt); ok {
		parts[0] = text(check.Init, check.Cond)
	}
	for _, outer := range slices.Backward(stack) {
		switch outer := outer.(type) {
		case *ast.FuncDecl:
			parts = append(parts, outer.Name.Name)
		case *ast.IfStmt:
			parts = append(parts, fmt.Sprint(inner == outer.Body, text(outer.Cond)))
		case *ast.ForStmt:
			parts = append(parts, text(outer.Init, outer.Cond))
		case *ast.RangeStmt:
			parts = append(parts, text(outer.X))
		case *ast.SwitchStmt:
			parts = append(parts, text(outer.Tag))
		case *ast.CommClause:
			parts = append(parts, text(outer.Comm))
		case *ast.CaseClause:
			for _, value := range outer.List {
				parts = append(parts, text(value))
			}
		}
		inner = outer
	}
	return strings.Join(parts, " in ")
}

// Negate has the test fail just after an assertion, which it then does where that holds.
func (r *Runner) Negate(_ context.Context, unit repair.Unit) (negations []repair.Negation, err error) {
	s := parse(r.packageOf(unit))
	test := s.test(unit.Name)
	if test == nil {
		return nil, nil
	}
	negate := func(text string, statement ast.Node, t string) {
		e := s.edit()
		e.after(statement, "\n%s.Error(%q)", t, repair.Negated)
		if files, err := e.result(r.relative); err == nil {
			negations = append(negations, repair.Negation{Text: text, Line: s.files.Position(statement.Pos()).Line, Files: files})
		}
	}
	ast.PreorderStack(test, nil, func(node ast.Node, stack []ast.Node) bool {
		// A bare failure is reached only if the test fails.
		if statement, ok := node.(ast.Stmt); ok && isAssertion(node, stack) && !fails(statement, testerAt(stack)) {
			negate(identity(s.files, node, stack), node, testerAt(stack))
		}
		return true
	})
	if len(negations) == 0 && len(test.Body.List) > 0 {
		negate("", test.Body.List[len(test.Body.List)-1], tester(test.Type))
	}
	return negations, nil
}
