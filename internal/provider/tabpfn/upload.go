package tabpfn

import (
	"context"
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
func table(rows [][]float64) (csv []byte) {
	for column := range rows[0] {
		csv = append(strconv.AppendInt(append(csv, 'c'), int64(column), 10), ',')
	}
	for _, row := range rows {
		csv[len(csv)-1] = '\n'
		for _, value := range row {
			csv = append(strconv.AppendFloat(csv, value, 'g', 6, 64), ',')
		}
	}
	csv[len(csv)-1] = '\n'
	return csv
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
		_, err := provider.Retry(ctx, c.caller, func(ctx context.Context) (struct{}, error) {
			reply, err := provider.Request{Method: http.MethodPut, URL: address, Header: header, Body: chunk}.Open(ctx)
			if err != nil {
				return struct{}{}, err
			}
			return struct{}{}, reply.Body.Close()
		})
		if err != nil {
			return err
		}
	}
	return nil
}
