package elevenlabs

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// stockVoice is for a key that may not list voices. Only older accounts have it, and ElevenLabs is retiring it.
const stockVoice = "JBFqnCBsd6RMkjVDRZzb"

type voice struct {
	ID       string `json:"voice_id"`
	Category string `json:"category"`
	Sharing  struct {
		Status string `json:"status"`
	} `json:"sharing"`
}

// rank is lowest for the best choice. A clone sounds like a real person, and a copy
// from the Voice Library needs a paid plan.
func (v voice) rank() int {
	switch {
	case strings.HasPrefix(v.Sharing.Status, "copied"):
		return 3
	case v.Category == "premade":
		return 0
	case v.Category == "generated":
		return 1
	default:
		return 2
	}
}

// chooseVoice returns the voice that is set, or else the best on the first page of the account's.
// It asks each time, which is free, since a voice can be removed.
func (c *Client) chooseVoice(ctx context.Context) (string, error) {
	if c.voice != "" {
		return c.voice, nil
	}
	return provider.Retry(ctx, c.caller, func(ctx context.Context) (string, error) {
		page, err := provider.Fetch[struct{ Voices []voice }](ctx, c.request(http.MethodGet, "/v2/voices?page_size=100"))
		if refusal, ok := errors.AsType[*provider.Error](err); ok && strings.Contains(refusal.Detail, "missing_permissions") {
			return stockVoice, nil
		} else if err != nil {
			return "", err
		}
		if len(page.Voices) == 0 {
			return "", &provider.Error{Reason: investigation.NotConfigured, What: "has no voice for this account: add one there, or set ELEVENLABS_VOICE_ID"}
		}
		return slices.MinFunc(page.Voices, func(a, b voice) int { return a.rank() - b.rank() }).ID, nil
	})
}
