package golang

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// statement is one of a test's, with what it is in.
type statement struct {
	ast.Stmt
	stack []ast.Node
}

// statements returns the test's own, less those of its goroutines.
func (p *target) statements() (found []statement) {
	ast.PreorderStack(p.function, nil, func(node ast.Node, stack []ast.Node) bool {
		if s, ok := node.(ast.Stmt); ok && len(stack) > 0 {
			if _, inBlock := stack[len(stack)-1].(*ast.BlockStmt); inBlock {
				found = append(found, statement{s, slices.Clone(stack)})
			}
		}
		_, isGo := node.(*ast.GoStmt)
		return !isGo
	})
	return found
}

func (s statement) sleeps() bool {
	call := callIn(s.Stmt)
	return (call != nil && isSleep(call) || isTimer(s.Stmt)) && !slices.ContainsFunc(s.stack, isPoll)
}

// laterChecks returns the places, past a statement, at which the test may take its work for done.
func (p *target) laterChecks(after ast.Node) []statement {
	later := slices.DeleteFunc(p.statements(), func(s statement) bool { return s.Pos() < after.End() })
	checks := slices.DeleteFunc(slices.Clone(later), func(s statement) bool { return !s.sleeps() && !isAssertion(s.Stmt, s.stack) })
	if len(checks) == 0 {
		return nil
	}
	// The check may be of something that was read just before it.
	reads := slices.DeleteFunc(later, func(s statement) bool {
		_, assigns := s.Stmt.(*ast.AssignStmt)
		return !assigns || s.Pos() > checks[0].Pos()
	})
	slices.Reverse(reads)
	return slices.Concat(checks[:1], reads[:min(2, len(reads))], checks[1:min(3, len(checks))])
}

func (e *editor) waitAt(check statement, text string) {
	if check.sleeps() {
		e.replace(check.Stmt, "%s", text)
	} else {
		e.before(check.Stmt, "%s\n", text)
	}
}

// join waits for the goroutines that the test itself starts.
func (p *target) join() (versions []*editor) {
	starts := slices.DeleteFunc(p.statements(), func(s statement) bool {
		_, isGo := s.Stmt.(*ast.GoStmt)
		return !isGo
	})
	if len(starts) == 0 {
		return nil
	}
	for _, check := range p.laterChecks(starts[len(starts)-1].Stmt) {
		e := p.edit()
		group := e.fresh("started")
		e.first(p.function.Body, "var %s %s.WaitGroup", group, e.need(p.function, "sync"))
		for _, start := range starts {
			call := start.Stmt.(*ast.GoStmt).Call
			e.before(start.Stmt, "%s.Add(1)\n", group)
			if literal, ok := call.Fun.(*ast.FuncLit); ok {
				e.first(literal.Body, "defer %s.Done()", group)
			} else {
				e.before(call, "func() {\ndefer %s.Done()\n", group)
				e.after(call, "\n}()")
			}
		}
		e.waitAt(check, group+".Wait()")
		versions = append(versions, e)
	}
	return versions
}

// settle waits until every goroutine that the test has led to has ended or is blocked.
func (p *target) settle() (versions []*editor) {
	if !p.canBubble() || len(p.function.Body.List) == 0 {
		return nil
	}
	for _, check := range p.laterChecks(p.function.Body.List[0]) {
		e := p.inBubble()
		e.before(check.Stmt, "%s.Wait()\n", e.need(p.function, "testing/synctest"))
		if check.sleeps() { // which takes no time there, and lets the goroutines' own sleeps end
			e = p.inBubble()
			e.after(check.Stmt, "\n%s.Wait()", e.need(p.function, "testing/synctest"))
		}
		versions = append(versions, e)
	}
	return versions
}

// poll replaces each sleep with a wait for the assertion that comes after it.
func (p *target) poll() []*editor {
	e := p.edit()
	for _, sleep := range slices.DeleteFunc(p.statements(), func(s statement) bool { return !s.sleeps() }) {
		block := sleep.stack[len(sleep.stack)-1].(*ast.BlockStmt).List
		var reads []string // what is read between the sleep and its check is read afresh at each look
		for _, next := range block[slices.Index(block, sleep.Stmt)+1:] {
			if _, assigns := next.(*ast.AssignStmt); assigns {
				reads = append(reads, p.text(next)+"\n")
				continue
			}
			if !isAssertion(next, sleep.stack) {
				break
			}
			if holds := p.condition(e, next, testerAt(sleep.stack)); holds != "" {
				e.replace(sleep.Stmt, "for %s := %s.Now().Add(10 * %[2]s.Second); %[2]s.Now().Before(%[1]s); %[2]s.Sleep(10 * %[2]s.Millisecond) {\n%sif %s {\nbreak\n}\n}",
					e.fresh("deadline"), e.need(p.function, "time"), strings.Join(reads, ""), holds)
			}
			break
		}
	}
	return []*editor{e}
}

// opposite negates a condition.
func (s *source) opposite(condition ast.Expr) string {
	if not, ok := condition.(*ast.UnaryExpr); ok && not.Op == token.NOT {
		return s.text(not.X)
	}
	if both, ok := condition.(*ast.BinaryExpr); ok && both.Op == token.NEQ {
		return s.text(both.X) + " == " + s.text(both.Y)
	}
	return "!(" + s.text(condition) + ")"
}

// condition returns the head of an if for when an assertion holds, if that can be told.
func (p *target) condition(e *editor, assertion ast.Stmt, t string) string {
	if check, ok := assertion.(*ast.IfStmt); ok && check.Init != nil {
		return p.text(check.Init) + "; " + p.opposite(check.Cond)
	} else if ok {
		return p.opposite(check.Cond)
	}
	call := callIn(assertion)
	args := slices.DeleteFunc(slices.Clone(call.Args), func(arg ast.Expr) bool { return nameOf(arg) == t })
	name := nameOf(call.Fun)
	switch name = name[strings.LastIndex(name, ".")+1:]; {
	case len(args) > 0 && name == "True":
		return p.text(args[0])
	case len(args) > 0 && name == "False":
		return p.opposite(args[0])
	case len(args) > 1 && name == "Len":
		return "len(" + p.text(args[0]) + ") == " + p.text(args[1])
	case len(args) > 1 && name == "Equal", len(args) == 2 && !asserting.MatchString(nameOf(call.Fun)): // a helper of two values compares them
		return e.need(p.function, "reflect") + ".DeepEqual(" + p.text(args[0]) + ", " + p.text(args[1]) + ")"
	default:
		return ""
	}
}
