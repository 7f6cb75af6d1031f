package fault

import "context"

// Detached is how a fault lets work outlive Stop: what it returns comes back when ctx ends, and leaves the work running.
func Detached[T any](work func(context.Context) (T, error)) func(context.Context) (T, error) {
	return func(ctx context.Context) (T, error) {
		var result, none T
		done := make(chan error, 1)
		go func() {
			var err error
			result, err = work(context.WithoutCancel(ctx))
			done <- err
		}()
		select {
		case err := <-done:
			return result, err
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}
}
