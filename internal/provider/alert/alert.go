// Package alert sends alerts to Slack, and to signed webhooks. Their addresses are
// secrets, so no error has them.
package alert

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/provider"
)

func post(ctx context.Context, name string, r provider.Request) error {
	r.Method, r.Refine = http.MethodPost, provider.OnlyStatus
	_, err := provider.Call(ctx, provider.NewCaller(name, provider.Settings{}, "", time.Minute), r.Deliver)
	return err
}

// Webhook posts an event as JSON. The signature covers the time too, so that a receiver can refuse a replay.
func Webhook[Event action.Alert | action.Ending | action.Weekly](ctx context.Context, url, secret string, event Event, now time.Time) error {
	body, err := json.Marshal(event)
	if err != nil {
		return err
	}
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "%d.%s", now.Unix(), body)
	return post(ctx, "the webhook", provider.Request{URL: url, Body: body, Header: http.Header{
		"Content-Type": {"application/json"}, "Inquest-Signature": {fmt.Sprintf("t=%d,sha256=%x", now.Unix(), mac.Sum(nil))},
	}})
}

type (
	message struct {
		Text   string  `json:"text"`
		Blocks []block `json:"blocks"`
	}
	block struct {
		Type string `json:"type"`
		Text text   `json:"text"`
	}
	text struct {
		Type string `json:"type"`
		Text string `json:"text"`
		// Verbatim keeps Slack from making links and mentions of bare words.
		Verbatim bool `json:"verbatim"`
	}
)

func (m *message) section(format string, args ...any) {
	m.Blocks = append(m.Blocks, block{"section", text{"mrkdwn", fmt.Sprintf(format, args...), true}})
}

// SlackReview posts a weekly review to an incoming webhook, with the first few rows of each list.
func SlackReview(ctx context.Context, url string, w action.Weekly) error {
	const few = 5
	var summary []string
	for _, sentence := range w.Review.Summary() {
		summary = append(summary, escape(sentence))
	}
	m := message{Text: "The weekly review of " + w.Project}
	m.section("*%s*\n%s", escape(w.Review.Title()), strings.Join(summary, "\n"))
	for _, list := range w.Review.Sections() {
		var lines []string
		for _, row := range list.Rows[:min(few, len(list.Rows))] {
			lines = append(lines, escape(row.String()), "  "+escape(row.Sentence()))
		}
		for len(strings.Join(lines, "\n")) > sectionBytes {
			lines = lines[:len(lines)-2]
		}
		if more := len(list.Rows) - len(lines)/2; more > 0 {
			lines = append(lines, fmt.Sprintf("And %d more.", more))
		}
		m.section("*%s*\n```%s```", list.Title, strings.Join(lines, "\n"))
	}
	if w.URL != "" {
		m.section("<%s|See the whole review>", strings.ReplaceAll(w.URL, "&", "&amp;"))
	}
	return post(ctx, "Slack", provider.Request{URL: url, JSON: m})
}

// Slack posts an alert to an incoming webhook.
func Slack(ctx context.Context, url string, a action.Alert) error {
	m := message{Text: "A new break in " + a.Project}
	if a.Event == action.TurnedEvent {
		m.Text = "A flaky test has really broken in " + a.Project
	}
	m.section("*%s*", m.Text)
	const mostIncidents = 3
	for _, in := range a.Incidents[:min(mostIncidents, len(a.Incidents))] {
		lines := []string{escape(in.Heading())}
		for _, fact := range in.Facts() {
			lines = append(lines, escape(fact.String()))
		}
		for len(strings.Join(lines, "\n")) > sectionBytes { // what to do next stays
			lines = slices.Delete(lines, len(lines)-2, len(lines)-1)
		}
		m.section("```%s```", strings.Join(lines, "\n"))
	}
	if more := len(a.Incidents) - mostIncidents; more > 0 {
		m.section("And %s.", flake.Plural(more, "more problem"))
	}
	if a.URL != "" {
		m.section("<%s|See the evidence>", a.URL)
	}
	return post(ctx, "Slack", provider.Request{URL: url, JSON: m})
}

// sectionBytes is within Slack's 3,000 characters, and has room for any two lines.
const sectionBytes = 2900

var escapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "'", "\n", " ")

func escape(words string) string { return escapes.Replace(flake.Clip(words, 280)) }
