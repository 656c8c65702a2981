package golang

import (
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/lazy"
)

var polling = lazy.Compile(`\.?Eventually(?:f|WithT)?$`)

func isSleep(call *ast.CallExpr) bool { return nameOf(call.Fun) == "time.Sleep" }

// isTimer reports whether a node is the statement <-time.After(d).
func isTimer(node ast.Node) bool {
	if statement, ok := node.(*ast.ExprStmt); ok {
		if receive, ok := statement.X.(*ast.UnaryExpr); ok {
			call, ok := receive.X.(*ast.CallExpr)
			return ok && nameOf(call.Fun) == "time.After"
		}
	}
	return false
}

// endsEarly reports whether a node is a loop that goes on until something holds.
func endsEarly(node ast.Node) bool {
	switch loop := node.(type) {
	case *ast.ForStmt:
		if both, ok := loop.Cond.(*ast.BinaryExpr); loop.Post == nil || ok && both.Op == token.LAND {
			return true
		}
	case *ast.RangeStmt:
	default:
		return false
	}
	return len(all[*ast.ReturnStmt](node)) > 0 || contains(node, func(b *ast.BranchStmt) bool { return b.Tok == token.BREAK })
}

func isPoll(node ast.Node) bool { return endsEarly(node) && contains(node, isSleep) }

// inWait reports whether a node is in a poll that checks nothing itself.
func inWait(stack []ast.Node) bool {
	t := testerAt(stack)
	return slices.ContainsFunc(stack, func(outer ast.Node) bool {
		return isPoll(outer) && !contains(outer, func(name *ast.Ident) bool { return name.Name == t }) &&
			!contains(outer, func(s *ast.ExprStmt) bool { return callIn(s) != nil && asserting.MatchString(nameOf(callIn(s).Fun)) })
	})
}

// Prolong also knows a wait on time.After.
func (*Runner) Prolong(_ context.Context, source []byte, lines []int, more time.Duration) ([]byte, error) {
	file, files, err := parseText(source)
	if err != nil {
		return nil, err
	}
	var changes []change
	for _, call := range all[*ast.CallExpr](file) {
		if (isSleep(call) || nameOf(call.Fun) == "time.After") && len(call.Args) == 1 && slices.Contains(lines, files.Position(call.Pos()).Line) {
			start, end := files.Position(call.Args[0].Pos()).Offset, files.Position(call.Args[0].End()).Offset
			changes = append(changes, change{start, end, fmt.Sprintf("2*(%s)+%d", source[start:end], more)})
		}
	}
	return splice(source, changes)
}
