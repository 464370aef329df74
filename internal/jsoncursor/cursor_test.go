package jsoncursor_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/jsoncursor"
)

func Example() {
	c := jsoncursor.New([]byte("{\"a\": 1,\n \"b\": true}"))
	for key := range c.Fields {
		fmt.Println(string(key), c.Int())
	}
	fmt.Println(c.End())
	// Output:
	// a 1
	// b 0
	// line 2, column 7: expected an integer, found the value true
}

// value reads any JSON into the types that encoding/json uses.
func value(c *jsoncursor.Cursor) any {
	switch c.Peek() {
	case '{':
		object := map[string]any{}
		for key := range c.Fields {
			object[string(key)] = value(c)
		}
		return object
	case '[':
		array := []any{}
		for range c.Items {
			array = append(array, value(c))
		}
		return array
	case '"':
		return c.Text()
	case 't', 'f':
		return c.Bool()
	}
	if c.Null() {
		return nil
	}
	return json.Number(c.Raw())
}

func FuzzAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-2.5e3,true,false,null,{}],"b\n":"\u00e9\ud83d\ude00\\ud800"}`, " [\r\n\t] ", `"\ufffd"`,
		``, `{`, `[1,]`, `{"a":1,}`, `{"a" 1}`, `[1 2]`, `01`, `-`, `1.`, `tru`, `nul`, `"a`, "\"\n\"", `"\x"`, `{} {}`, "[\x00]",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) > 5000 {
			return
		}
		skipper, reader := jsoncursor.New(data), jsoncursor.New(data)
		skipper.Raw()
		require.Equal(t, json.Valid(data), skipper.End() == nil, "skipping: %v", skipper.Err())

		got := value(reader)
		if err := reader.End(); err != nil {
			require.True(t, !json.Valid(data) || !utf8.Valid(data) || strings.Contains(err.Error(), "surrogate"), err)
			return
		}
		require.True(t, json.Valid(data))
		var want any
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		require.NoError(t, decoder.Decode(&want))
		require.Equal(t, want, got)
	})
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"[1,\n 2":        "line 2, column 3: the JSON is truncated",
		`["abc`:          "truncated",
		`"\ud800"`:       "half of a surrogate pair",
		`"\udc00\ud800"`: "half of a surrogate pair",
		"\"\xff\"":       "not valid UTF-8",
		"{} x":           "column 4: invalid JSON: expected the end of the file",
	} {
		c := jsoncursor.New([]byte(text))
		value(c)
		assert.ErrorContains(t, c.End(), want, text)
	}
}

func TestMessagesNameWhatPeopleDoToJSON(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": [6.0]}`:           "column 8: expected an integer, found the value 6.0",
		`{"a": ["6"]}`:           `expected an integer, found the value "6"`,
		`{"a": null}`:            "expected an array, found the value null",
		`{"a": [NaN]}`:           "JSON has no NaN",
		`{"a": [1,]}`:            "a comma comes before this ]",
		`{"a": [1], }`:           "a comma comes before this }",
		"// exported\n{}":        "a comment",
		"{\n<<<<<<< HEAD\n\"a\"": "line 2, column 1: invalid JSON: found the marker of a merge conflict",
	} {
		c := jsoncursor.New([]byte(text))
		for range c.Fields {
			c.Ints()
		}
		assert.ErrorContains(t, c.End(), want)
	}
}
