package worker

import (
	"context"
	"errors"
	"fmt"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/inquest-ci/inquest/workflows"
)

// EnsureSearchAttributes adds those that the namespace lacks, and reports whether it then has the
// optional ones too. Where it may not manage them, as on Temporal Cloud, it checks that they are there.
func EnsureSearchAttributes(ctx context.Context, c client.Client, namespace string) (hasOptional bool, err error) {
	if err := ensure(ctx, c, namespace, workflows.SearchAttributes()); err != nil {
		return false, err
	}
	return ensure(ctx, c, namespace, workflows.OptionalSearchAttributes()) == nil, nil
}

func ensure(ctx context.Context, c client.Client, namespace string, keys []temporal.SearchAttributeKey) error {
	existing, err := c.OperatorService().ListSearchAttributes(ctx, &operatorservice.ListSearchAttributesRequest{Namespace: namespace})
	_, denied := errors.AsType[*serviceerror.PermissionDenied](err)
	if _, absent := errors.AsType[*serviceerror.Unimplemented](err); denied || absent {
		return checkSearchAttributes(ctx, c, namespace, keys)
	} else if err != nil {
		return fmt.Errorf("list the search attributes of namespace %s (%w): check TEMPORAL_ADDRESS, its TLS and key, and that TEMPORAL_NAMESPACE exists", namespace, err)
	}
	missing := map[string]enumspb.IndexedValueType{}
	for _, key := range keys {
		switch kind, ok := existing.GetCustomAttributes()[key.GetName()]; {
		case !ok:
			missing[key.GetName()] = key.GetValueType()
		case kind != key.GetValueType():
			return fmt.Errorf("the search attribute %s is a %s, and workflows would stall unless it is a %s: remove it from namespace %s", key.GetName(), kind, key.GetValueType(), namespace)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	_, err = c.OperatorService().AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{Namespace: namespace, SearchAttributes: missing})
	if err != nil && checkSearchAttributes(ctx, c, namespace, keys) != nil { // another process may have been first
		return fmt.Errorf("namespace %s lacks the search attributes %v, without which workflows stall; have an operator add them: %w", namespace, missing, err)
	}
	return nil
}

// checkSearchAttributes relies on a query with an unknown attribute being refused.
func checkSearchAttributes(ctx context.Context, c client.Client, namespace string, keys []temporal.SearchAttributeKey) error {
	for _, key := range keys {
		if _, err := c.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Namespace: namespace, Query: key.GetName() + " = 'none'"}); err != nil {
			return fmt.Errorf("namespace %s cannot be searched by %s, without which workflows stall; have an operator add it as a %s: %w", namespace, key.GetName(), key.GetValueType(), err)
		}
	}
	return nil
}
