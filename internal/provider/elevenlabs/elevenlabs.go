// Package elevenlabs has ElevenLabs read a text aloud.
package elevenlabs

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// Client calls ElevenLabs.
type Client struct {
	caller provider.Caller
	voice  string
}

// New returns a client. If voice is empty, it takes one that the account has.
func New(s provider.Settings, voice string) *Client {
	return &Client{provider.NewCaller(settings.ElevenLabs, s, "https://api.elevenlabs.io", time.Minute), voice}
}

// Speak returns an MP3 as it arrives. The caller closes it.
func (c *Client) Speak(ctx context.Context, text string) (io.ReadCloser, error) {
	type body struct {
		Text  string `json:"text"`
		Model string `json:"model_id"`
	}
	ctx, cancel := c.caller.Deadline(ctx)
	voice, err := c.chooseVoice(ctx)
	if err != nil {
		cancel()
		return nil, err
	}
	request := c.request(http.MethodPost, "/v1/text-to-speech/"+url.PathEscape(voice)+"?output_format=mp3_44100_128")
	request.JSON = body{text, "eleven_flash_v2_5"}
	stream, err := provider.Retry(ctx, c.caller, func(ctx context.Context) (io.ReadCloser, error) {
		reply, err := request.Open(ctx)
		if err != nil {
			return nil, err
		}
		stream := &audio{bufio.NewReader(reply.Body), reply.Body, cancel}
		head, err := stream.Peek(3)
		if err == nil && (string(head) == "ID3" || head[0] == 0xff) { // a tag, or a frame
			return stream, nil
		}
		if err == nil || errors.Is(err, io.EOF) {
			err = provider.BadReply("answered with something other than an MP3")
		}
		return nil, errors.Join(err, reply.Body.Close())
	})
	if err != nil {
		cancel()
	}
	return stream, err
}

func (c *Client) request(method, path string) provider.Request {
	return provider.Request{Method: method, URL: c.caller.URL + path, Header: http.Header{"xi-api-key": {c.caller.Key}}, Refine: refine}
}

// refine looks for a code anywhere in the body, as its place and the body's shape vary.
func refine(e *provider.Error, status int) {
	switch {
	case strings.Contains(e.Detail, "paid_plan_required"):
		e.What = "allows that voice only on a paid plan: set ELEVENLABS_VOICE_ID to one of the account's own"
	case strings.Contains(e.Detail, "quota_exceeded") || status == http.StatusPaymentRequired:
		e.OutOfQuota()
	case strings.Contains(e.Detail, "voice_not_found"):
		e.What = "does not know the voice: set ELEVENLABS_VOICE_ID"
	}
}

type audio struct {
	*bufio.Reader
	body   io.Closer
	cancel func()
}

func (a *audio) Close() error {
	defer a.cancel()
	return a.body.Close()
}

// Check has it say one word.
func (c *Client) Check(ctx context.Context) error {
	stream, err := c.Speak(ctx, "OK")
	if err != nil {
		return err
	}
	return stream.Close()
}
