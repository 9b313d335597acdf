package parallel

import "sync"

// Once computes each key's value at most once in this process. The zero value
// is ready for use.
type Once[V any] struct {
	mutex  sync.Mutex
	values map[string]func() (V, error)
}

// Do returns the result of the first compute that was given for key.
func (o *Once[V]) Do(key string, compute func() (V, error)) (V, error) {
	o.mutex.Lock()
	if o.values == nil {
		o.values = map[string]func() (V, error){}
	}
	if o.values[key] == nil {
		o.values[key] = sync.OnceValues(compute)
	}
	value := o.values[key]
	o.mutex.Unlock()
	return value()
}
