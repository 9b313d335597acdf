package githubtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/digate/digate/internal/testkit"
)

// What the fake serves, and to whom.
const (
	Repository = "compiler/cc"
	Token      = "token-of-the-fake-api"
	Bot        = "github-actions[bot]"
)

// Fake is one repository's API on loopback, under an Enterprise server's prefix.
// It enforces GitHub's limits, and fails the test on a request or an answer that
// GitHub's OpenAPI description does not allow. Tests use its fields between
// calls.
type Fake struct {
	URL string
	// User is who the token is; a workflow's own token is Bot.
	User     string
	ReadOnly bool
	Pulls    []Pull
	// Files are contents by "REF:PATH".
	Files     map[string]string
	Artifacts []Artifact
	Comments  []Comment
	Remarks   []Comment
	Statuses  []Status
	// Faults are the next answers to an operation, by its id.
	Faults map[string][]Fault
	// Calls counts requests by operation.
	Calls map[string]int

	t       testing.TB
	mu      sync.Mutex
	storage string
	lastID  int
}

// Fault is an answer in place of the right one.
type Fault struct {
	Status  int
	Header  http.Header
	Message string
	// Late lets the request take effect first.
	Late bool
}

// NewFake starts the fake.
func NewFake(t testing.TB) *Fake {
	t.Helper()
	testkit.SkipIfShort(t)
	spec, err := description()
	if err != nil {
		t.Fatal(err)
	}
	f := &Fake{User: Bot, Files: map[string]string{}, Faults: map[string][]Fault{}, Calls: map[string]int{}, t: t, lastID: 1 << 32}
	api := httptest.NewServer(http.StripPrefix("/api/v3", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { f.serve(spec, w, r) })))
	storage := httptest.NewServer(http.HandlerFunc(f.serveStorage))
	t.Cleanup(api.Close)
	t.Cleanup(storage.Close)
	f.URL, f.storage = api.URL+"/api/v3", storage.URL
	return f
}

// call is a request that matched a route.
type call struct {
	*http.Request
	parameters map[string]string
	body       []byte
	header     http.Header
	base       string
}

func (c call) number(parameter string) int {
	number, _ := strconv.Atoi(c.parameters[parameter])
	return number
}

// page cuts a list as GitHub does, and links to the rest.
func (c call) page(items []object) []object {
	query := c.URL.Query()
	number, _ := strconv.Atoi(cmp.Or(query.Get("page"), "1"))
	size, _ := strconv.Atoi(cmp.Or(query.Get("per_page"), "30"))
	size = min(size, 100)
	if number*size < len(items) {
		query.Set("page", fmt.Sprint(number+1))
		c.header.Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, c.base, c.URL.Path, query.Encode()))
	}
	return append([]object{}, items[min(len(items), (number-1)*size):min(len(items), number*size)]...)
}

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

func (r route) match(request *http.Request) (map[string]string, bool) {
	expression := strings.Replace(r.path, "{path}", "(?P<path>.+)", 1)
	pattern := regexp.MustCompile("^" + pathParameter.ReplaceAllString(expression, "(?P<$1>[^/]+)") + "$")
	parameters := map[string]string{}
	values := pattern.FindStringSubmatch(request.URL.Path)
	for i, value := range values {
		parameters[pattern.SubexpNames()[i]] = value
	}
	return parameters, values != nil && request.Method == r.method
}

func (f *Fake) serve(spec *openapi3.T, w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, route := range routes {
		if parameters, matched := route.match(r); matched {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			item := spec.Paths.Find(route.path)
			status, answer := f.answer(route, &routers.Route{Spec: spec, PathItem: item, Operation: item.GetOperation(r.Method)},
				call{r, parameters, body, w.Header(), f.URL})
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(answer)
			return
		}
	}
	f.t.Errorf("the API has no %s %s", r.Method, r.URL)
	http.NotFound(w, r)
}

func refuse(status int, message string) (int, any) { return status, object{"message": message} }

func (f *Fake) answer(route route, described *routers.Route, c call) (int, any) {
	id := described.Operation.OperationID
	f.Calls[id]++
	input := &openapi3filter.RequestValidationInput{Request: c.Request, PathParams: c.parameters, Route: described,
		Options: &openapi3filter.Options{SkipSettingDefaults: true}}
	if err := openapi3filter.ValidateRequest(c.Context(), input); err != nil {
		f.t.Errorf("%s: %v", id, err)
	}
	switch owner := c.parameters["owner"]; {
	case c.Header.Get("Authorization") != "Bearer "+Token:
		return refuse(http.StatusUnauthorized, "Bad credentials")
	case owner != "" && owner+"/"+c.parameters["repo"] != Repository:
		return refuse(http.StatusNotFound, "Not Found")
	case f.ReadOnly && c.Method != http.MethodGet:
		return refuse(http.StatusForbidden, "Resource not accessible by integration")
	case len(f.Faults[id]) > 0:
		fault := f.Faults[id][0]
		if f.Faults[id] = f.Faults[id][1:]; fault.Late {
			route.handle(f, c)
		}
		maps.Copy(c.header, fault.Header)
		return refuse(fault.Status, fault.Message)
	}
	status, answer := route.handle(f, c)
	if status == http.StatusUnprocessableEntity {
		f.t.Errorf("%s passed one of GitHub's limits: %v", id, answer)
	}
	if status != http.StatusOK && status != http.StatusCreated {
		return status, answer
	}
	schema := described.Operation.Responses.Status(status).Value.Content.Get("application/json").Schema.Value
	answer, err := conform(schema, plain(answer))
	if err == nil {
		err = schema.VisitJSON(plain(answer))
	}
	if err != nil {
		f.t.Errorf("the fake's answer to %s: %v", id, err)
	}
	return status, answer
}

// plain gives a value the types that decoding it from JSON would.
func plain(value any) (decoded any) {
	text, _ := json.Marshal(value)
	_ = json.Unmarshal(text, &decoded)
	return decoded
}

func (f *Fake) serveStorage(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r.Header.Get("Authorization") != "" {
		f.t.Error("the token was sent to the artifacts' storage")
	}
	index, _ := strconv.Atoi(r.URL.Path[1:])
	_, _ = w.Write(f.Artifacts[index-1].zipped(f.t))
}
