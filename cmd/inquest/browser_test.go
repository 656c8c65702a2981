package main

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/inquest-ci/inquest/internal/testenv"
)

// browser is a real Chromium. Its test fails if a page throws, opens a dialog or breaks its content policy.
type browser struct {
	*testing.T
	ctx  context.Context
	site string
}

func newBrowser(t *testing.T, site string) browser {
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium", "Debian's chromium")), chromedp.NoSandbox, chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	var mu sync.Mutex
	var troubles []string
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			troubles = append(troubles, e.ExceptionDetails.Text)
		case *page.EventJavascriptDialogOpening:
			troubles = append(troubles, "a dialog: "+e.Message)
		case *cdplog.EventEntryAdded:
			if e.Entry.Source == "security" {
				troubles = append(troubles, e.Entry.Text)
			}
		}
	}))
	t.Cleanup(func() {
		closeTab()
		stop()
		mu.Lock()
		defer mu.Unlock()
		if len(troubles) > 0 {
			t.Errorf("the browser met %q", troubles)
		}
	})
	if err := chromedp.Do(ctx); err != nil { // it lives as long as the context that starts it
		t.Fatal(err)
	}
	return browser{t, ctx, site}
}

func perform[T any](b browser, action chromedp.Action[T]) T {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("location.href + '\\n' + document.body.innerText"))
		b.Fatalf("%v, at %s", err, text)
	}
	return result
}

func evaluate[T any](b browser, script string, args ...any) T {
	b.Helper()
	return perform(b, chromedp.Evaluate[T](fmt.Sprintf(script, args...)))
}

func (b browser) open(path string) int64 {
	b.Helper()
	return perform(b, chromedp.NavigateResponse(b.site+path)).Status
}

// follow does something that leads to another page.
func (b browser) follow(step chromedp.Action[chromedp.Void]) {
	b.Helper()
	perform(b, chromedp.WaitEvent(page.LoadEventFired, nil, step))
}

// labelled finds a link, a button or a summary by its whole text.
func labelled(label string) chromedp.JSPath {
	return chromedp.JSPath(fmt.Sprintf(`[...document.querySelectorAll("a, button, summary")].find(e => e.checkVisibility() && e.textContent.trim() === %q)`, label))
}

func (b browser) press(label string) { b.Helper(); b.follow(chromedp.Click(labelled(label))) }

// unfold opens a part of the page by its summary.
func (b browser) unfold(label string) { b.Helper(); perform(b, chromedp.Click(labelled(label))) }

// submit types into the form that has a button, by names and values, and presses that.
func (b browser) submit(button string, fields ...string) {
	b.Helper()
	for i := 0; i < len(fields); i += 2 {
		evaluate[any](b, `document.querySelector(%q).form.elements[%q].value = %q`, button, fields[i], fields[i+1])
	}
	b.follow(chromedp.Click(chromedp.CSS(button)))
}

// sees waits until the page, or one that replaces it, shows some texts.
func (b browser) sees(texts ...string) {
	b.Helper()
	for _, text := range texts {
		for end := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
			shown, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("location.href + '\\n' + document.body.innerText"))
			if _, page, _ := strings.Cut(shown, "\n"); strings.Contains(page, text) {
				break
			} else if time.Now().After(end) {
				b.Fatalf("there is no %q (%v) at %s", text, err, shown)
			}
		}
	}
}

func (b browser) lacks(text string) {
	b.Helper()
	if shown := evaluate[string](b, `document.body.innerText`); strings.Contains(shown, text) {
		b.Errorf("the page has %q: %s", text, shown)
	}
}
