package gate

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/kcfgtool/kcfgtool/term"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitOutcome `xml:"failure"`
	Skipped *junitOutcome `xml:"skipped"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes the result as a JUnit XML report, with a test case for each
// proof. One that passed only by an exception is skipped.
func (r *Result) WriteJUnit(w io.Writer) error {
	suite := junitSuite{Name: "kcfgtool gate", Tests: len(r.Proofs)}
	for _, v := range r.Proofs {
		c := junitCase{Name: term.Printable(v.ID), Class: "proofs", Time: fmt.Sprintf("%.3f", v.ExecutionTime)}
		if contract, test, ok := strings.Cut(c.Name, "."); ok {
			c.Class, c.Name = contract, test
		}
		var lines []string
		var headline string
		for _, reason := range v.Reasons {
			if lines = append(lines, term.Printable(reason.String())); headline == "" && reason.Allowed == v.Passed {
				headline = lines[len(lines)-1]
			}
		}
		switch outcome := (&junitOutcome{headline, strings.Join(lines, "\n")}); {
		case !v.Passed:
			c.Failure, suite.Failures = outcome, suite.Failures+1
		case lines != nil:
			c.Skipped, suite.Skipped = outcome, suite.Skipped+1
		}
		suite.Cases = append(suite.Cases, c)
	}
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
