function result = retrodict_solve(M, y, flags)
% RETRODICT_SOLVE  Estimate x in y = M*x + e with the retrodict command, which must be on the PATH.
%   result = retrodict_solve(M, y)
%   result = retrodict_solve(M, y, '--species A,B --ratio B/A=3:10')
%   result.estimate is x, and result.lower and result.upper bound it.
if nargin < 3, flags = ''; end
folder = tempname;
mkdir(folder);
cleanup = onCleanup(@() remove(folder));
problem = fullfile(folder, 'problem.mat');
save(problem, 'M', 'y', '-v7');
[status, messages] = system(sprintf('retrodict solve "%s" --out "%s" %s', problem, folder, flags));
if status ~= 0 && status ~= 3  % 3 delivers a result too, with result.converged false
    error('retrodict:failed', 'retrodict ended with status %d. %s', status, messages);
end
result = jsondecode(fileread(fullfile(folder, 'result.json')));
end

function remove(folder)
delete(fullfile(folder, '*.*'));
rmdir(folder);
end
