// Package tabpfn has Prior Labs' TabPFN classify rows of numbers. Its arguments
// are numbers only, so nothing else can be sent.
package tabpfn

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/provider"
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
	XTrain   *file   `json:"x_train_info,omitempty"`
	YTrain   *file   `json:"y_train_info,omitempty"`
	XTest    *file   `json:"x_test_info,omitempty"`
	Task     *config `json:"task_config,omitempty"`

	Status     string          `json:"status,omitempty"`
	RetryIn    float64         `json:"retry_in_secs,omitempty"`
	Prediction [][]float64     `json:"prediction,omitempty"`
	Failure    json.RawMessage `json:"_streamed_error,omitempty"`
}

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
	for id = got.FittedID; err == nil && got.Status != "completed"; {
		if got.Status == "failed" || id == "" {
			return "", c.badReply("failed to fit the rows")
		}
		const shortestPause, longestPause = 0.2, 30
		_ = provider.Pause(ctx, time.Duration(min(max(got.RetryIn, shortestPause), longestPause)*float64(time.Second))) // if it is cut short, the next call says why
		got, err = c.post(ctx, "get_fit_status", message{FittedID: id})
	}
	return id, err
}

func (c *Client) post(ctx context.Context, call string, body message) (message, error) {
	request := c.request(http.MethodPost, call)
	request.JSON = body
	request.Refine = func(e *provider.Error, status int) {
		switch polling := call == "get_fit_status"; {
		case status == http.StatusUpgradeRequired:
			e.What = "no longer takes this version of its API: upgrade Inquest"
		case polling:
		// A fit that may have arrived would be paid for again.
		case status == http.StatusInternalServerError, call == "fit" && status == http.StatusGatewayTimeout:
			e.Transient = false
		case status == http.StatusTooManyRequests && e.Wait == 0:
			e.OutOfQuota()
		}
	}
	return provider.Retry(ctx, c.caller, func(ctx context.Context) (message, error) {
		got, err := provider.Fetch[message](ctx, request)
		if err == nil && got.Failure != nil && !slices.Contains([]string{"null", "false"}, string(got.Failure)) {
			err = provider.BadReply("failed after it had begun to answer")
		}
		return got, err
	})
}

func (c *Client) request(method, call string) provider.Request {
	const clientVersion = "0.4.1" // of the Python client whose calls these are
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
