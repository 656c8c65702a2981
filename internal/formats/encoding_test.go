package formats_test

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
)

func TestAFileThatWouldBeGarbledIsRefused(t *testing.T) {
	for want, report := range map[string]string{
		"UTF-16 without its byte order mark": must(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(accented)),
		"has a byte that is not UTF-8":       must(charmap.ISO8859_1.NewEncoder().String(accented)),
		`unknown encoding "EBCDIC"`:          `<?xml version="1.0" encoding="EBCDIC"?>` + accented,
	} {
		if err := new(formats.Batch).Read("report", strings.NewReader(report)); !errors.Is(err, flake.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := tryHistory("run,test,outcome\n1,caf\xe9,passed\n"); !errors.Is(err, flake.ErrInvalid) || !strings.Contains(err.Error(), "CSV UTF-8") {
		t.Errorf("for a spreadsheet's own encoding, got %v", err)
	}
}

func TestAStrayByteInALogIsShownAndTold(t *testing.T) {
	var batch formats.Batch
	must(0, batch.Read("report", strings.NewReader(strings.Replace(accented, "line 2", "line \xff", 1))))
	upload, warnings := batch.Upload(flake.Origin{})
	if r := upload.Results[0]; r.Name != "crème" || !strings.Contains(r.Attempts[0].Output, "line \uFFFD") || len(warnings) != 1 {
		t.Errorf("got %+v, with the warnings %q", r, warnings)
	}
}

func TestAnEscapeThatNeverEndsHidesNoError(t *testing.T) {
	upload := read(t, "<testsuite><testcase name='a'><failure>\x1b]0;title\n\x1bPwrong total</failure></testcase></testsuite>")
	if a := upload.Results[0].Attempts[0]; !strings.Contains(a.Message+a.Output, "wrong total") {
		t.Errorf("got %+v", a)
	}
}
