package web

import (
	"bytes"
	"html/template"
	"net/http"
	"sync"

	"github.com/inquest-ci/inquest/internal/wire/access"
)

// sheet is what the layout needs to know of a page.
type sheet struct {
	Title string
	// Live pages refresh themselves.
	Live bool
}

// layout is what the template of that name is given. Each page's own template is given Page.
type layout struct {
	*visit
	sheet
	Page any
}

// templates is never executed: each visit runs a copy that has its own functions.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(wordFuncs).Funcs(drawingFuncs).Funcs(new(visit).funcs()).ParseFS(files, "templates/*.html"))
})

func (v *visit) funcs() template.FuncMap {
	return template.FuncMap{
		"link": v.link, "linkTo": v.linkTo, "here": v.here, "self": v.self, "history": v.history, "typed": v.typed, "ticked": v.ticked, "returned": v.returned,
		"focusChoices": v.focusChoices, "choice": v.newChoice,
		"query":  func(name string) string { return v.query.Get(name) },
		"can":    func(scope access.Scope) bool { return v.Caller.Scopes.Allow(scope) },
		"static": func(file string) string { return "/static/" + staticVersion() + "/" + file },
	}
}

// show answers with a template inside the layout.
func (v *visit) show(s sheet, name string, data any) error {
	var body bytes.Buffer
	t, err := templates().Clone()
	if err == nil {
		t, err = t.AddParseTree("page", t.Lookup(name).Tree.Copy())
	}
	if err == nil {
		err = t.Funcs(v.funcs()).ExecuteTemplate(&body, "layout", layout{v, s, data})
	}
	if err != nil {
		v.Log.ErrorContext(v.r.Context(), "a page could not be drawn", "page", name, "error", err)
		http.Error(v.w, "The page could not be drawn, and the server's log says why.", http.StatusInternalServerError)
		return nil
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(v.status)
	_, _ = body.WriteTo(v.w) // nobody is left to tell
	return nil
}
