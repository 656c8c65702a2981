package outbound

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/provider/alert"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// SendReviews sends a project's reviews of the week up to now, if its policy allows them, and counts the messages.
// Each destination gets each once in a UTC day, so a retry repeats none that has arrived.
func (s *Service) SendReviews(ctx context.Context, project store.Project) (sent int, err error) {
	o, err := outboxOf(ctx, project)
	if err != nil || !o.policy.Allows(settings.WriteReview) {
		return 0, err
	}
	w, owners := writer{s, o, action.SiteOf(s.PublicURL, o.ProjectRef)}, o.policy.ReviewOwners
	if len(owners) == 0 {
		owners = []string{""}
	}
	var problems []error
	for _, owner := range owners {
		n, err := w.sendReview(ctx, owner)
		sent, problems = sent+n, append(problems, err)
	}
	return sent, errors.Join(problems...)
}

func (w writer) sendReview(ctx context.Context, owner string) (sent int, err error) {
	now := w.Now().UTC().Truncate(time.Second)
	today := now.Truncate(24 * time.Hour)
	write := sync.OnceValues(func() (weekly action.Weekly, err error) {
		weekly = action.Weekly{ID: today.Format(time.DateOnly) + "/" + owner, Event: action.WeeklyEvent, ProjectRef: w.ProjectRef}
		if w.site != "" {
			weekly.URL = fmt.Sprintf("%s/team?%s", w.site, url.Values{"owner": {owner}, "until": {now.Format(time.RFC3339)}}.Encode())
		}
		weekly.Review, err = w.Surveys.Review(ctx, w.Project, evidence.View{AsOf: now}, flake.Focus{Owner: owner}, now)
		return weekly, err
	})
	send := func(name string, address *string, post func(action.Weekly) error) error {
		if address == nil {
			return nil
		}
		subject := "to " + name + ": the review of " + cmp.Or(owner, "the whole project")
		if has, err := w.HasWritten(ctx, audit.SendReview, subject, today); has || err != nil {
			return err
		}
		weekly, err := write()
		if err == nil {
			err = post(weekly)
		}
		if err != nil {
			return err
		}
		sent++
		return w.NoteWrite(ctx, w.entry(audit.SendReview, subject, "It is sent each week."))
	}
	err = errors.Join(
		send("Slack", w.SlackURL, func(weekly action.Weekly) error { return alert.SlackReview(ctx, *w.SlackURL, weekly) }),
		send("the webhook", w.WebhookURL, func(weekly action.Weekly) error {
			return alert.Webhook(ctx, *w.WebhookURL, *w.WebhookSecret, weekly, w.Now())
		}))
	return sent, err
}
