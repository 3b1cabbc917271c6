# Run code-context from this checkout, in the caller's directory. With no arguments, that is the daemon.
$checkout = Split-Path -Parent $PSScriptRoot

function Find-VenvPython {
    # The second is for PowerShell on Linux and macOS.
    'Scripts/python.exe', 'bin/python' | ForEach-Object { Join-Path $checkout ".venv/$_" } |
        Where-Object { Test-Path -LiteralPath $_ } | Select-Object -First 1
}

function Test-Python($python, $newest) {
    # Windows PowerShell would take a line on standard error for a failure of this script.
    $ErrorActionPreference = 'SilentlyContinue'
    $global:LASTEXITCODE = 1
    try { $null = $null | & $python -I (Join-Path $PSScriptRoot 'suits.py') $newest 2>&1 } catch { return $false }
    $LASTEXITCODE -eq 0
}

function Find-Python {
    $own = Find-VenvPython
    if ($own -and (Test-Python $own 99)) { return $own }
    $names = 'python', 'python3', 'py', 'python3.14', 'python3.13', 'python3.12', 'python3.11'
    $found = @(Get-Command $names -CommandType Application -All -ErrorAction SilentlyContinue | ForEach-Object Source)
    # Installers leave Python off PATH unless they are told otherwise.
    $places = "$env:LOCALAPPDATA/Programs/Python/Python3*", "$env:LOCALAPPDATA/Python/pythoncore-3*",
        "$env:ProgramFiles/Python3*", "$env:APPDATA/uv/python/cpython-3*"
    $found += @($places | ForEach-Object { Resolve-Path "$_/python.exe" -ErrorAction SilentlyContinue } |
        ForEach-Object ProviderPath)
    # The newest Python often lacks wheels, so it is the second choice.
    foreach ($newest in 14, 99) {
        foreach ($python in $found) {
            if (Test-Python $python $newest) { return $python }
        }
    }
}

$python = Find-Python
if (-not $python) {
    [Console]::Error.WriteLine("code-context: found no Python 3.11 or newer. Run 'winget install Python.Python.3.13'.")
    exit 1
}
& $python -I (Join-Path $PSScriptRoot 'install.py')
if ($LASTEXITCODE) { exit $LASTEXITCODE }

$words = @('-P', '-m', 'code_context') + $args
# Before 7.3, PowerShell drops the quotes inside an argument, and `call` takes JSON.
if ($PSVersionTable.PSVersion -lt [version]'7.3') {
    $words = $words | ForEach-Object { "$_" -replace '(\\*)"', '$1$1\"' }
}
if ($MyInvocation.ExpectingInput) { $input | & (Find-VenvPython) @words } else { & (Find-VenvPython) @words }
exit $LASTEXITCODE
