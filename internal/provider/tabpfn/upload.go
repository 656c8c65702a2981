package tabpfn

import (
	"bytes"
	"context"
	"encoding/csv"
	"net/http"
	"strconv"

	"github.com/inquest-ci/inquest/internal/provider"
)

// file is a file's format in a request, and where to put it in the reply.
type file struct {
	Format  string            `json:"format,omitempty"`
	URLs    []string          `json:"signed_urls,omitempty"`
	Headers map[string]string `json:"required_headers,omitempty"`
}

// csvFile gives no hash, so the service never answers that it has the file already.
var csvFile = &file{Format: "csv"}

// table writes rows as CSV, under a header that numbers the columns.
func table(rows [][]float64) []byte {
	records := make([][]string, 1+len(rows))
	for column := range rows[0] {
		records[0] = append(records[0], "c"+strconv.Itoa(column))
	}
	for i, row := range rows {
		for _, value := range row {
			records[i+1] = append(records[i+1], strconv.FormatFloat(value, 'g', 6, 64))
		}
	}
	var text bytes.Buffer
	_ = csv.NewWriter(&text).WriteAll(records) // a buffer cannot fail
	return text.Bytes()
}

// upload puts consecutive chunks at a file's signed URLs, which get no key.
func (c *Client) upload(ctx context.Context, to *file, content []byte) error {
	if to == nil || len(to.URLs) == 0 {
		return c.badReply("gave no address to upload to")
	}
	header := http.Header{}
	for name, value := range to.Headers {
		header.Set(name, value)
	}
	for i, address := range to.URLs {
		chunk := content[i*len(content)/len(to.URLs) : (i+1)*len(content)/len(to.URLs)]
		put := provider.Request{Method: http.MethodPut, URL: address, Header: header, Body: chunk}
		if _, err := provider.Retry(ctx, c.caller, put.Deliver); err != nil {
			return err
		}
	}
	return nil
}
