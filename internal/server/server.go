package server

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"math"
	"sync"

	"github.com/creachadair/jrpc2"

	"github.com/kcfgtool/kcfgtool/smt"
)

// maxRunning is how many requests are worked on at once. The others wait.
const maxRunning = 16

// Options configure Serve. The zero value runs the z3 on PATH, with no definition.
type Options struct {
	Solver smt.Options
	// FindDefinition returns the compiled.json for the proof at a path, or "" if
	// there is none. The path is "" for an inline proof.
	FindDefinition func(proofPath string) string
	// AssumeTotal names labels to take as total in every request.
	AssumeTotal []string
}

// Serve answers the requests on in, one to a line. It returns when in has ended
// and every request is answered, when out fails, or when ctx is done.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &server{
		solver:      smt.NewSolver(options.Solver),
		definitions: definitionCache{find: options.FindDefinition, assumeTotal: options.AssumeTotal},
		slots:       make(chan struct{}, maxRunning),
		endMethod:   rand.Text(),
	}
	defer s.solver.Close()
	var warming sync.WaitGroup
	warming.Go(s.solver.Warm)
	defer warming.Wait()

	s.lines = newLines(ctx, stop, in, out, maxMessage, s.endMethod)
	s.rpc = jrpc2.NewServer(s, &jrpc2.ServerOptions{
		AllowPush:      true,
		DisableBuiltin: true,
		Concurrency:    math.MaxInt32, // a cancellation must never wait for a slot
		NewContext:     func() context.Context { return ctx },
	})
	if err := s.rpc.Start(s.lines).Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}

type server struct {
	rpc         *jrpc2.Server
	lines       *lines
	solver      *smt.Solver
	definitions definitionCache
	slots       chan struct{}

	unanswered sync.WaitGroup
	// endMethod names the notification that stands for the end of the input.
	endMethod string
}

// Assign implements jrpc2.Assigner, which is called in the order of the input.
func (s *server) Assign(ctx context.Context, name string) jrpc2.Handler {
	if !jrpc2.InboundRequest(ctx).IsNotification() {
		s.unanswered.Add(1)
		context.AfterFunc(ctx, s.unanswered.Done)
	}
	switch name {
	case "cancel":
		return s.cancel
	case s.endMethod:
		return s.drain
	}
	// An unknown method gets a handler too: without one, the library never frees the id.
	return func(ctx context.Context, request *jrpc2.Request) (any, error) {
		if methods[name] == nil {
			return nil, jrpc2.Errorf(jrpc2.MethodNotFound, "there is no method %.40q", name)
		}
		return s.run(ctx, methods[name], request)
	}
}

func (s *server) run(ctx context.Context, m method, request *jrpc2.Request) (result any, err error) {
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	defer func() {
		if fault := recover(); fault != nil {
			err = jrpc2.Errorf(jrpc2.InternalError, "internal error: %v", fault)
		}
	}()
	result, err = m(ctx, &call{server: s, request: request})
	return result, rpcError(err)
}

func (s *server) cancel(_ context.Context, request *jrpc2.Request) (any, error) {
	var id json.RawMessage
	if err := readParams(request, params{"id": &id}); err != nil {
		return nil, err
	}
	s.rpc.CancelRequest(string(id))
	return nil, nil
}

func (s *server) drain(context.Context, *jrpc2.Request) (any, error) {
	s.unanswered.Wait()
	close(s.lines.drained)
	return nil, nil
}
