// Package tabpfn has Prior Labs' TabPFN classify rows of numbers. Its arguments
// are numbers only, so nothing else can be sent.
package tabpfn

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync/atomic"
	"time"

	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// Client calls TabPFN.
type Client struct{ caller provider.Caller }

// New returns a client.
func New(s provider.Settings) *Client {
	return &Client{provider.NewCaller(settings.TabPFN, s, "https://api.priorlabs.ai", 5*time.Minute)}
}

// message has the fields of every request and reply, which share their names.
type message struct {
	TrainID  string  `json:"train_set_upload_id,omitempty"`
	FittedID string  `json:"fitted_train_set_id,omitempty"`
	TestID   string  `json:"test_set_upload_id,omitempty"`
	JobID    string  `json:"fitted_test_set_id,omitempty"`
	XTrain   *file   `json:"x_train_info,omitempty"`
	YTrain   *file   `json:"y_train_info,omitempty"`
	XTest    *file   `json:"x_test_info,omitempty"`
	Task     *config `json:"task_config,omitempty"`

	Status     string          `json:"status,omitempty"`
	RetryIn    float64         `json:"retry_in_secs,omitempty"`
	Prediction [][]float64     `json:"prediction,omitempty"`
	Failure    json.RawMessage `json:"_streamed_error,omitempty"`
}

const completed = "completed"

type config struct {
	Task   string  `json:"task"`
	Params *params `json:"predict_params,omitempty"`
}

type params struct {
	OutputType string `json:"output_type"`
}

// Predict learns from labelled rows, which must have both labels, and returns the
// probability that each of some others is true.
func (c *Client) Predict(ctx context.Context, train [][]float64, labels []bool, rows [][]float64) ([]float64, error) {
	ctx, cancel := c.caller.Deadline(ctx)
	defer cancel()
	fitted, err := c.fit(ctx, train, labels)
	if err != nil {
		return nil, err
	}
	prepared, err := c.post(ctx, "prepare_test_set_upload", message{FittedID: fitted, XTest: csvFile})
	if err == nil {
		err = c.upload(ctx, prepared.XTest, table(rows))
	}
	if err != nil {
		return nil, err
	}
	got, err := c.post(ctx, "predict", message{TestID: prepared.TestID, FittedID: fitted, Task: &config{"classification", &params{"probas"}}})
	if err == nil && got.Prediction == nil && got.JobID != "" { // it is still running
		got, err = c.await(ctx, got, "get_predict_result", message{JobID: got.JobID}, "failed to predict")
	}
	if err != nil {
		return nil, err
	}
	if len(got.Prediction) != len(rows) || slices.ContainsFunc(got.Prediction, func(p []float64) bool { return len(p) != 2 || p[1] < 0 || p[1] > 1 }) {
		return nil, c.badReply("did not give two probabilities for each row")
	}
	chances := make([]float64, len(rows))
	for i, p := range got.Prediction {
		chances[i] = p[1] // columns follow the sorted labels
	}
	return chances, nil
}

func (c *Client) fit(ctx context.Context, train [][]float64, labels []bool) (id string, err error) {
	column := make([][]float64, len(labels))
	for i, label := range labels {
		if column[i] = []float64{0}; label {
			column[i][0] = 1
		}
	}
	prepared, err := c.post(ctx, "prepare_train_set_upload", message{XTrain: csvFile, YTrain: csvFile})
	if err == nil {
		err = c.upload(ctx, prepared.XTrain, table(train))
	}
	if err == nil {
		err = c.upload(ctx, prepared.YTrain, table(column))
	}
	if err != nil {
		return "", err
	}

	got, err := c.post(ctx, "fit", message{TrainID: prepared.TrainID, Task: &config{Task: "classification"}})
	if err == nil && got.Status != completed {
		if got.FittedID == "" {
			return "", c.badReply("failed to fit the rows")
		}
		_, err = c.await(ctx, got, "get_fit_status", message{FittedID: got.FittedID}, "failed to fit the rows")
	}
	return got.FittedID, err
}

// await asks after a job until it ends. A status that is not known means that it is still running.
func (c *Client) await(ctx context.Context, got message, call string, job message, failure string) (_ message, err error) {
	for err == nil && got.Status != completed {
		if got.Status == "failed" {
			return got, c.badReply(failure)
		}
		const shortestPause, longestPause = 0.2, 30
		_ = provider.Pause(ctx, time.Duration(min(max(got.RetryIn, shortestPause), longestPause)*float64(time.Second))) // if it is cut short, the next call says why
		got, err = c.post(ctx, call, job)
	}
	return got, err
}

func (c *Client) post(ctx context.Context, call string, body message) (message, error) {
	// Each of these that arrives starts a job that is paid for, and even a 503 can come after the job has run.
	billed, polling := call == "fit" || call == "predict", call == "get_fit_status" || call == "get_predict_result"
	request := c.request(http.MethodPost, call)
	request.JSON = body
	request.Refine = func(e *provider.Error, status int) {
		switch {
		case status == http.StatusUpgradeRequired:
			e.What = "no longer takes this version of its API: upgrade Inquest"
		case polling:
		case status == http.StatusTooManyRequests: // it has started no job
			if e.Wait == 0 {
				e.OutOfQuota()
			}
		case billed, status == http.StatusInternalServerError:
			e.Transient = false
		}
	}
	return provider.Retry(ctx, c.caller, func(ctx context.Context) (message, error) {
		var sent atomic.Bool
		got, err := provider.Fetch[message](httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { sent.Store(true) }}), request)
		switch _, answered := errors.AsType[*provider.Error](err); {
		case err != nil && !answered && billed && sent.Load():
			err = &provider.Error{Reason: investigation.ProviderUnreachable, What: "dropped the connection, and is not asked again as that may be billed twice"}
		case err == nil && got.Failure != nil && !slices.Contains([]string{"null", "false"}, string(got.Failure)):
			err = provider.BadReply("failed after it had begun to answer")
		}
		return got, err
	})
}

func (c *Client) request(method, call string) provider.Request {
	const clientVersion = "0.6.1" // of the Python client whose calls these are
	return provider.Request{Method: method, URL: c.caller.URL + "/tabpfn/" + call, Header: http.Header{"Authorization": {"Bearer " + c.caller.Key}, "Prior-Client-Version": {clientVersion}}}
}

func (c *Client) badReply(what string) error {
	e := provider.BadReply(what)
	e.Provider = c.caller.Name
	return e
}

// Check reads the service's settings, which costs nothing.
func (c *Client) Check(ctx context.Context) error {
	_, err := provider.Call(ctx, c.caller, func(ctx context.Context) (struct{}, error) {
		return provider.Fetch[struct{}](ctx, c.request(http.MethodGet, "get_settings"))
	})
	return err
}
