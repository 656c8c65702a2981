// Package sentry tells Sentry of the system's own faults. An event is built from an
// allowlist, so no error's text, and nothing of the machine, can be in it.
package sentry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"time"

	"github.com/getsentry/sentry-go"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/provider"
)

// Reporter sends events in the background. If Sentry is down or asks for a pause,
// they are dropped.
type Reporter struct {
	client *sentry.Client
	// status is that of Sentry's last answer, or 0.
	status atomic.Int64
}

// New returns a reporter to the project that a DSN names.
func New(dsn string) (*Reporter, error) {
	r := new(Reporter)
	httpClient := provider.NewHTTPClient(transport{r})
	httpClient.Timeout = 10 * time.Second
	var err error
	r.client, err = sentry.NewClient(sentry.ClientOptions{
		Dsn: dsn, HTTPClient: httpClient, BeforeSend: rebuild, MaxBreadcrumbs: -1, DisableClientReports: true,
		Release:      "inquest", // or it would ask git
		Integrations: func([]sentry.Integration) []sentry.Integration { return nil },
	})
	if err != nil { // its text may hold the key
		return nil, errors.New("SENTRY_DSN is not a DSN: copy it from the Sentry project's settings, or unset it")
	}
	return r, nil
}

// Report sends a fault, with the stack of its caller. Called while a panic is being
// recovered, that is the panic's.
func (r *Reporter) Report(fault flake.Fault) {
	event := sentry.NewEvent()
	event.Exception = []sentry.Exception{{Stacktrace: sentry.NewStacktrace()}}
	r.client.CaptureEvent(event, &sentry.EventHint{Data: fault}, nil)
}

// rebuild is the allowlist. It runs last, after whatever the library adds.
func rebuild(event *sentry.Event, hint *sentry.EventHint) *sentry.Event {
	fault, ok := hint.Data.(flake.Fault)
	if !ok {
		return nil
	}
	exception := sentry.Exception{Type: fmt.Sprintf("%T", fault.Cause), Value: "failed", Stacktrace: new(sentry.Stacktrace)}
	if err, ok := fault.Cause.(error); ok {
		exception.Type = fmt.Sprintf("%T", innermost(err))
		if template := flake.Template(err); template != "" {
			exception.Value = template
		}
	}
	if fault.Panicked {
		exception.Value = "panicked"
	}
	if stack := event.Exception[0].Stacktrace; stack != nil {
		for _, f := range stack.Frames {
			exception.Stacktrace.Frames = append(exception.Stacktrace.Frames, sentry.Frame{
				Module: f.Module, Function: f.Function, Filename: path.Base(f.AbsPath + f.Filename), Lineno: f.Lineno, InApp: strings.Contains(f.Module, "/inquest/"),
			})
		}
	}

	tags := map[string]string{}
	for name, value := range map[string]string{"request_id": fault.RequestID, "route": fault.Route, "workflow_type": fault.Workflow, "activity_type": fault.Activity} {
		if value != "" {
			tags[name] = value
		}
	}
	return &sentry.Event{
		EventID: event.EventID, Timestamp: event.Timestamp, Level: sentry.LevelError, Platform: "go", Sdk: sentry.SdkInfo{Name: event.Sdk.Name, Version: event.Sdk.Version},
		Exception: []sentry.Exception{exception}, Tags: tags,
		// Most faults are reported from one place, so the stack alone would lump them together.
		Fingerprint: []string{"{{ default }}", exception.Type, exception.Value, fault.Route, fault.Activity},
	}
}

// innermost follows an error to its first cause, whose type says the most.
func innermost(err error) error {
	switch wrapper := err.(type) { //nolint:errorlint // it walks the chain itself
	case interface{ Unwrap() error }:
		if cause := wrapper.Unwrap(); cause != nil {
			return innermost(cause)
		}
	case interface{ Unwrap() []error }:
		if causes := wrapper.Unwrap(); len(causes) > 0 {
			return innermost(causes[len(causes)-1])
		}
	}
	return err
}

// Close sends what is waiting, for a few seconds at most.
func (r *Reporter) Close() {
	r.client.Flush(3 * time.Second)
	r.client.Close()
}

// Check sends one event, and waits for Sentry to take it.
func (r *Reporter) Check(ctx context.Context) error {
	r.Report(flake.Fault{Cause: flake.Errorf(flake.ErrUnavailable, "a test event from inquest doctor")})
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	r.client.FlushWithContext(ctx)
	switch status := int(r.status.Load()); status {
	case http.StatusOK:
		return nil
	case 0:
		return errors.New("sentry could not be reached")
	default:
		return fmt.Errorf("sentry answered %d %s: check SENTRY_DSN", status, http.StatusText(status))
	}
}

// transport notes how Sentry answers, which the library does not tell.
type transport struct{ r *Reporter }

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		t.r.status.Store(int64(reply.StatusCode))
	}
	return reply, err
}
