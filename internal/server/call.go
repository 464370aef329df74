package server

import (
	"cmp"
	"encoding/json"
	"path/filepath"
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

// loadWithOptions reads the definition while it loads the proof.
func (c *call) loadWithOptions(name string, value json.RawMessage) (input, verify.Options, error) {
	options := verify.Options{Solver: c.solver}
	var definitionErr error
	var reading sync.WaitGroup
	reading.Go(func() { options.Definition, definitionErr = c.definitions.load(pathIn(value)) })
	in, err := c.load(name, value)
	reading.Wait()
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

// save writes a proof as the same kind of thing that in is, and returns its path.
func (c *call) save(in input, p *proof.Proof, output string, options proof.SaveOptions) (string, error) {
	if !proof.IsDir(in.path) {
		return output, p.SaveFile(output, options)
	}
	c.saving.Lock()
	defer c.saving.Unlock()
	return filepath.Join(output, p.ID), p.Save(output, options)
}
