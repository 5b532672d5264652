-- Who allocates? Appending on the right copies the whole line for each word.
--   ghc -O -rtsopts -prof -fprof-auto Banner.hs && ./Banner +RTS -hc -i0.02 -P
word :: Int -> String
word number = show number

line :: Int -> String
line seed = foldl (\text number -> text ++ word number) "" [seed .. seed + 300]

checksum :: String -> Int
checksum = sum . map fromEnum

main :: IO ()
main = print (sum [checksum (line seed) | seed <- [1 .. 200]])
