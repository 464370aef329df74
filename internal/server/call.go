package server

import (
	"cmp"
	"encoding/json"
	"sync"

	"github.com/creachadair/jrpc2"

	"github.com/kcfgtool/kcfgtool/internal/jsoncursor"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/verify"
)

// params says where the value of each parameter goes.
type params map[string]any

// readParams does not use encoding/json on the whole, which would scan the
// megabytes of an inline proof four more times.
func readParams(request *jrpc2.Request, into params) error {
	c := jsoncursor.New([]byte(request.ParamString()))
	if c.Peek() != '{' {
		return invalidParams("the parameters must be an object")
	}
	for key := range c.Fields {
		name, value := string(key), c.Raw()
		switch place := into[name].(type) {
		case nil:
			return invalidParams("%s has no parameter %.40q", request.Method(), name)
		case *json.RawMessage:
			*place = value
		default:
			if err := json.Unmarshal(value, place); err != nil {
				return invalidParams("%q: %v", name, err)
			}
		}
	}
	if err := c.End(); err != nil {
		return invalidParams("%v", err)
	}
	return nil
}

// call is one request that is being worked on.
type call struct {
	*server
	request *jrpc2.Request
	terms   table
}

// read reads a method's own parameters, and the shared terms.
func (c *call) read(into params) error {
	var shared json.RawMessage
	into["terms"] = &shared
	if err := readParams(c.request, into); err != nil || shared == nil {
		return err
	}
	if err := c.terms.read(shared); err != nil {
		return invalidParams(`"terms": %v`, err)
	}
	return nil
}

// input is a proof that a request names or holds.
type input struct {
	*proof.Proof
	// path is "" for an inline proof.
	path string
}

func isInline(value json.RawMessage) bool { return len(value) > 0 && value[0] == '{' }

// pathIn returns "" for any value but a string.
func pathIn(value json.RawMessage) (path string) {
	if !isInline(value) {
		_ = json.Unmarshal(value, &path)
	}
	return path
}

func (c *call) load(name string, value json.RawMessage) (in input, err error) {
	switch in.path = pathIn(value); {
	case in.path != "":
		in.Proof, err = proof.Load(in.path)
	case isInline(value):
		decoder := &c.terms.decoder
		if err = decoder.Read(value, func(at *jsoncursor.Cursor) { in.Proof = proof.Decode(decoder, at) }); err != nil {
			err = invalidParams("%q: %v", name, err)
		}
	default:
		err = invalidParams("%q must be a path or an inline proof", name)
	}
	return in, err
}

// startOptions reads the definition for the proof at a path, while the caller
// loads that proof. The function that it returns waits.
func (c *call) startOptions(path string) func() (verify.Options, error) {
	options := sync.OnceValues(func() (verify.Options, error) {
		definition, err := c.definitions.load(path)
		return verify.Options{Solver: c.solver, Definition: definition}, err
	})
	go options() //nolint:errcheck // the caller gets the error
	return options
}

func (c *call) loadWithOptions(name string, value json.RawMessage) (input, verify.Options, error) {
	verifying := c.startOptions(pathIn(value))
	in, err := c.load(name, value)
	options, definitionErr := verifying()
	return in, options, cmp.Or(err, definitionErr)
}

// readProof is read for a method that takes one "proof".
func (c *call) readProof(into params) (input, verify.Options, error) {
	var value json.RawMessage
	into["proof"] = &value
	if err := c.read(into); err != nil {
		return input{}, verify.Options{}, err
	}
	return c.loadWithOptions("proof", value)
}
