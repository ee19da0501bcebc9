# Keeps a published index current. docs/automation.md has the variables and secrets.
name: Update the index

on:
  schedule:
    - cron: "17 3 1 * *" # Monthly. For daily: "17 3 * * *"
    - cron: "43 5 */4 * *" # Only for the job `keep`. Both jobs name this schedule.
  workflow_dispatch:
    inputs:
      round:
        description: Counts the jobs of one long build. Leave it at 1.
        default: "1"

permissions:
  actions: write # to start itself again
  contents: write # to commit the page cache
  id-token: write # for the Hub's trusted publishing

defaults:
  run:
    shell: bash

jobs:
  update:
    if: >-
      github.event_name == 'workflow_dispatch' ||
      (vars.DOCDELTA_REMOTE != '' && github.event.schedule != '43 5 */4 * *')
    concurrency:
      group: update-index
      cancel-in-progress: false
    runs-on: ubuntu-latest
    timeout-minutes: 360
    env:
      DOCDELTA_REMOTE: ${{ vars.DOCDELTA_REMOTE }}
      CONFIG: ${{ vars.DOCDELTA_CONFIG || 'docdelta.toml' }}
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.ref }}

      - uses: astral-sh/setup-uv@v7
        with:
          enable-cache: false

      - name: Install
        run: |
          uv sync --locked --no-dev --extra browser --extra code
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"

      # Anyone can read the log, the commits and the caches of a public repository.
      - name: Decide what must stay secret
        id: secret
        env:
          PRIVATE_REPOSITORY: ${{ github.event.repository.private }}
          PUBLIC: ${{ vars.DOCDELTA_PUBLIC }}
          WORK_KEY: ${{ secrets.DOCDELTA_WORK_KEY }}
        run: |
          open=$(python -m indexer.cli.automation sources-are-public "$CONFIG")
          # A runner of one's own may reach sites that nobody else can.
          [ "$RUNNER_ENVIRONMENT" != self-hosted ] || open=false
          work=true names=true
          if [ -z "$WORK_KEY" ] && [ "$open" = true ]; then work=false names=false; fi
          if [ "$PRIVATE_REPOSITORY" = true ]; then work=false names=false; fi
          [ "$PUBLIC" != true ] || names=false
          printf 'work=%s\nnames=%s\n' "$work" "$names" >> "$GITHUB_OUTPUT"

      - name: Download
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
        run: |
          [ -n "$HF_TOKEN" ] || export HF_OIDC_RESOURCE="datasets/$DOCDELTA_REMOTE"
          docdelta download --config "$CONFIG" --index "$RUNNER_TEMP/index" --allow-missing

      - name: Restore unfinished work
        uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/work
          key: work-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: work-

      - name: Unpack it
        id: unpack
        env:
          KEY: ${{ secrets.DOCDELTA_WORK_KEY || secrets.HF_TOKEN }}
        run: |
          cd "$RUNNER_TEMP"
          mkdir -p index work
          if [ -e work/pending.tar.enc ] && ! {
            openssl enc -d -aes-256-cbc -pbkdf2 -pass env:KEY -in work/pending.tar.enc -out work/pending.tar &&
              tar -tf work/pending.tar
          } &> /dev/null; then
            echo "::warning::The saved work was encrypted with another key, so it is done again."
          elif [ -e work/pending.tar ]; then
            tar -xf work/pending.tar -C index
          fi
          rm -r work
          echo "done=true" >> "$GITHUB_OUTPUT"

      - name: Update
        id: update
        env:
          DOCDELTA_SOURCE_TOKEN: ${{ secrets.DOCDELTA_SOURCE_TOKEN }}
          SECRET_NAMES: ${{ steps.secret.outputs.names }}
          MINUTES: ${{ vars.DOCDELTA_TIME_LIMIT || '300' }}
        run: |
          if [ "$SECRET_NAMES" = true ]; then
            echo "The update's messages could name private pages. To see them, run it on your own machine."
            exec 2> /dev/null
          fi
          status=0
          docdelta update --config "$CONFIG" --index "$RUNNER_TEMP/index" --trust-config \
            --time-limit "$MINUTES" --json > "$RUNNER_TEMP/update.json" || status=$?
          case $status in
            0 | 3) echo "finished=true" >> "$GITHUB_OUTPUT" ;; # On 3, publish judges the failed pages.
            4) echo "finished=false" >> "$GITHUB_OUTPUT" ;;
            *) exit "$status" ;;
          esac

      - name: Publish
        id: publish
        if: steps.update.outputs.finished == 'true'
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
          PUBLIC: ${{ vars.DOCDELTA_PUBLIC }}
        run: |
          [ -n "$HF_TOKEN" ] || export HF_OIDC_RESOURCE="datasets/$DOCDELTA_REMOTE"
          options=(--config "$CONFIG" --index "$RUNNER_TEMP/index" --json)
          [ "$PUBLIC" != true ] || options+=(--public)
          docdelta publish "${options[@]}" > "$RUNNER_TEMP/publish.json"

      # After a success the archive is empty, and takes the place of any earlier one.
      - name: Pack what is not published
        id: pack
        if: always() && steps.unpack.outputs.done == 'true'
        env:
          BUILT: ${{ steps.update.outputs.finished }}
          PUBLISHED: ${{ steps.publish.outcome }}
          SECRET_WORK: ${{ steps.secret.outputs.work }}
          KEY: ${{ secrets.DOCDELTA_WORK_KEY || secrets.HF_TOKEN }}
        run: |
          if [ "$BUILT" = true ] && [ "$PUBLISHED" != success ]; then
            python -m indexer.cli.automation keep-vectors "$RUNNER_TEMP/index"
          fi
          cd "$RUNNER_TEMP"
          mkdir work
          if [ "$PUBLISHED" = success ] || [ ! -d index/pending ]; then
            tar -cf work/pending.tar -T /dev/null
          elif [ "$SECRET_WORK" = false ]; then
            tar -cf work/pending.tar -C index pending
          elif [ -n "$KEY" ]; then
            tar -c -C index pending | openssl enc -aes-256-cbc -pbkdf2 -pass env:KEY -out work/pending.tar.enc
          else
            echo "::error::Work on private sources is kept only if it can be encrypted." \
              "Set the secret DOCDELTA_WORK_KEY to a long random text."
            exit 1
          fi
          echo "done=true" >> "$GITHUB_OUTPUT"

      - name: Save it
        if: always() && steps.pack.outputs.done == 'true'
        uses: actions/cache/save@v5
        with:
          path: ${{ runner.temp }}/work
          key: work-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Continue in a new job
        if: steps.update.outputs.finished == 'false'
        env:
          GH_TOKEN: ${{ github.token }}
          ROUND: ${{ inputs.round || '1' }}
        run: |
          if ! [[ $ROUND =~ ^1?[0-9]$ ]]; then
            echo "::error::The build is unfinished after 20 jobs. Run the workflow again to go on."
            exit 1
          fi
          gh workflow run update.yml --ref "$GITHUB_REF_NAME" --raw-field "round=$((ROUND + 1))"
          echo "Job $ROUND reached its time limit. Another continues the build." >> "$GITHUB_STEP_SUMMARY"

      - name: Summarise
        if: steps.update.outputs.finished == 'true'
        run: |
          report=$RUNNER_TEMP/publish.json
          {
            jq -r '"Pages: \(.pages.added) added, \(.pages.changed) changed, \(.pages.removed) removed," +
              " \(.pages.failed) failed. Chunks: \(.chunks.embedded) embedded, of \(.chunks.total).\n"' \
              "$RUNNER_TEMP/update.json"
            if [ "$(jq .changed "$report")" = true ]; then
              jq -r '"Published generation \(.generation), sending \(.bytes_transferred) bytes.\n"' "$report"
              options=(--index "$RUNNER_TEMP/index" --markdown)
              [ "$(jq .public "$report")" = true ] || options+=(--no-pages)
              docdelta changes "${options[@]}"
            else
              echo "Nothing new to publish."
            fi
          } >> "$GITHUB_STEP_SUMMARY"

      # Even when nothing changed: GitHub disables the schedule of a repository without commits.
      - name: Commit the page cache
        if: steps.update.outputs.finished == 'true'
        env:
          SECRET_NAMES: ${{ steps.secret.outputs.names }}
        run: |
          cache=$(python -c 'import pathlib, sys; from indexer.config.project import load_config
          print(load_config(pathlib.Path(sys.argv[1])).cache or "")' "$CONFIG")
          [ -z "$cache" ] || [ "$SECRET_NAMES" = true ] || git add -- "$cache"
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git commit --allow-empty -m "Update the index to $(jq -r .generation "$RUNNER_TEMP/publish.json")"
          git pull --rebase --autostash origin "$GITHUB_REF_NAME"
          git push origin "HEAD:$GITHUB_REF_NAME"

  # GitHub drops a cache that has not been read for seven days, and the next update may be a month away.
  keep:
    if: vars.DOCDELTA_REMOTE != '' && github.event.schedule == '43 5 */4 * *'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions: {}
    steps:
      - uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/work
          key: work-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: work-
