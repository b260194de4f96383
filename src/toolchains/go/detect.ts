import type { Detector } from '../shared/project-files.ts';

export const detect: Detector = async ({ files, has }) => {
  if (!has('go.mod')) return null;
  const hasLinter = files.some((file) => /^\.golangci\.(ya?ml|toml|json)$/.test(file));
  return {
    setup: has('go.sum') ? 'go mod download' : undefined,
    // Without -o, a lone main package would leave its program in the checkout.
    build: 'go build -o /dev/null ./...',
    lint: hasLinter ? 'golangci-lint run' : undefined,
    test: 'go test ./...',
  };
};
