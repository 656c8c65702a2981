package golang

import (
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

func parseText(text []byte) (*ast.File, *token.FileSet, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", text, parser.SkipObjectResolution|parser.ParseComments)
	return file, files, err
}

func printed(files *token.FileSet, node ast.Node) string {
	var text strings.Builder
	_ = format.Node(&text, files, node) // it takes every node that is asked for here
	return text.String()
}

// all returns the nodes of a type in a tree, in source order.
func all[N ast.Node](root ast.Node) (found []N) {
	for node := range ast.Preorder(root) {
		if n, ok := node.(N); ok {
			found = append(found, n)
		}
	}
	return found
}

func contains[N ast.Node](root ast.Node, wanted func(N) bool) bool {
	return slices.ContainsFunc(all[N](root), wanted)
}

// nameOf spells out a name such as "time.Now", or returns nothing for what is none.
func nameOf(node ast.Expr) string {
	switch node := node.(type) {
	case *ast.Ident:
		return node.Name
	case *ast.SelectorExpr:
		return nameOf(node.X) + "." + node.Sel.Name
	case *ast.IndexExpr:
		return nameOf(node.X)
	case *ast.SliceExpr:
		return nameOf(node.X)
	default:
		return ""
	}
}

// packageName is that which an import path usually has.
var packageName = lazy.Compile(`([^/]*?)(?:[./]v\d+)?$`)

func calledIn(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	return packageName.FindStringSubmatch(strings.Trim(spec.Path.Value, "\"`"))[1]
}

func callIn(statement ast.Node) *ast.CallExpr {
	expression, ok := statement.(*ast.ExprStmt)
	if !ok {
		return nil
	}
	call, _ := expression.X.(*ast.CallExpr)
	return call
}

func signatureOf(node ast.Node) *ast.FuncType {
	switch node := node.(type) {
	case *ast.FuncDecl:
		return node.Type
	case *ast.FuncLit:
		return node.Type
	default:
		return nil
	}
}
