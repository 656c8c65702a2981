package api

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/inquest-ci/inquest/internal/formats"
)

// connection ends its body when a deadline has passed.
type connection struct {
	http.ResponseWriter
	body *io.PipeReader
}

func (c connection) SetReadDeadline(at time.Time) error {
	if !at.After(time.Now()) {
		return c.body.Close()
	}
	return nil
}

func sending(text string) *sender {
	return &sender{ReadCloser: io.NopCloser(strings.NewReader(text)), control: http.NewResponseController(httptest.NewRecorder())}
}

func TestAStalledUploadGivesUpItsPlaceWhenThoseAreShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, ignore := newUploadQueue(), func(context.Context, io.ReadCloser) {}
		for range mostWaiting {
			body, _ := io.Pipe()
			defer body.Close()
			go q.inTurn(t.Context(), &sender{ReadCloser: body, control: http.NewResponseController(connection{body: body})}, ignore) //nolint:errcheck // each is cut off
		}
		synctest.Wait()
		if q.inTurn(t.Context(), sending("a"), ignore) == nil {
			t.Error("one more was let in at once")
		}
		time.Sleep(2 * silenceWhenFull)
		if err := q.inTurn(t.Context(), sending("a"), ignore); err != nil {
			t.Error(err)
		}
	})
}

func TestLargeUploadsTakeTurnsAndSmallOnesPassThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, started, done := newUploadQueue(), make(chan string, 3), make(chan struct{})
		q.large = make(chan struct{}, 1)
		defer close(done)
		send := func(name, body string, unpacksLarge bool) {
			go q.inTurn(t.Context(), sending(body), func(ctx context.Context, _ io.ReadCloser) { //nolint:errcheck // started tells
				if !unpacksLarge || formats.AdmissionOf(ctx)() == nil {
					started <- name
					<-done
				}
			})
			synctest.Wait()
		}
		send("large", strings.Repeat("a", formats.LargeBytes+1), false)
		send("gzipped", "a", true)
		send("small", "a", false)
		if len(started) != 2 || <-started+<-started != "largesmall" {
			t.Error("the gzipped one did not wait, or the small one did")
		}
	})
}
